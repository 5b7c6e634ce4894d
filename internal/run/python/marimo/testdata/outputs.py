import marimo

app = marimo.App()


@app.cell
def _():
    mo.md(f"# Tea\n\n*{len(frame)}* kinds")
    return


@app.cell
def _():
    import marimo as mo
    import matplotlib.pyplot as plt
    import pandas as pd
    return


@app.cell
def _():
    frame = pd.DataFrame({"tea": ["sencha", "assam"], "grams": [2.5, 3.0]})
    print(frame)
    frame
    return


@app.cell
def _():
    {"list": [1, 2], "nothing": None}
    return


@app.cell
def _():
    mo.output.append(mo.md("first"))
    mo.output.append(42)
    return


@app.cell
def _():
    plt.plot([1, 2])
    plt.show()
    plt.bar(["a"], [1])
    plt.gca()
    return


@app.cell
def _():
    slider = mo.ui.slider(1, 5, value=3)
    slider
    return


@app.cell
def _():
    get, put = mo.state("before")
    return


@app.cell
def _():
    print(get())
    get()
    return


@app.cell
def _():
    put("after")
    return


@app.cell
def _():
    mo.stop(slider.value == 3, mo.md("Move it."))
    moved = True
    return


@app.cell
def _():
    moved
    return


@app.cell
def _():
    _text = """
        indented
    """
    print(repr(_text), mo.app_meta().mode, mo.notebook_dir().name)
    _text;
    return


@app.cell
def _():
    _thread = mo.Thread(target=lambda: None)
    _thread.start()
    _thread.join()
    return


@app.cell
def _():
    print("so far")
    raise ValueError("cold")
    return

if __name__ == "__main__":
    app.run()
