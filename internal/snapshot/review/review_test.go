package review

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"nbcheck/internal/config"
	"nbcheck/internal/diag"
	"nbcheck/internal/object"
	"nbcheck/internal/secret"
	"nbcheck/internal/snapshot"
	"nbcheck/internal/testenv"
)

var (
	oldInk, newInk = color.RGBA{0, 0, 255, 255}, color.RGBA{0, 160, 0, 255}
	changedInk     = color.RGBA{230, 0, 40, 255}
	framedInk      = color.RGBA{255, 0, 255, 255}
	scriptInk      = color.RGBA{0, 255, 255, 255}
)

// active is an output that paints itself, paints over that if a script runs, and asks its server for things.
const active = `<div id="box" style="background:#f0f;height:30px"></div>
<script>box.style.background = "#0ff"; fetch("SERVER/script")</script>
<img src="SERVER/image" onerror="box.style.background = '#0ff'">
<link rel="stylesheet" href="SERVER/style"><iframe src="SERVER/frame"></iframe>`

func outputs(t *testing.T, ink color.Color, markup string) *snapshot.Snapshot {
	square := image.NewRGBA(image.Rect(0, 0, 40, 40))
	draw.Draw(square, square.Rect, image.NewUniform(ink), image.Point{}, draw.Src)
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, square); err != nil {
		t.Fatal(err)
	}
	objects := object.Set{}
	return &snapshot.Snapshot{Objects: objects, Entries: []*snapshot.Entry{
		{Key: "same", Outputs: []snapshot.Output{{Type: "stdout", Text: "steady text"}}},
		{Key: "plot", Outputs: []snapshot.Output{{Type: "image/png", Text: `<img src="` + objects.Add(encoded.Bytes(), ".png") + `">`, Markup: true}}},
		{Key: "file:" + markup, Outputs: []snapshot.Output{{Type: "text/html", Text: `">` + markup, Markup: true}, {Type: "stdout", Text: "</pre>" + markup}}},
	}}
}

// show renders a page in Chromium, and returns the leftmost place of each colour.
func show(t *testing.T, page []byte) map[color.RGBA]int {
	t.Helper()
	folder := t.TempDir()
	file, shot := filepath.Join(folder, "page.html"), filepath.Join(folder, "page.png")
	if err := os.WriteFile(file, page, 0o666); err != nil {
		t.Fatal(err)
	}
	args := strings.Fields("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update " +
		"--disable-sync --force-color-profile=srgb --window-size=1000,3000")
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium refuses root otherwise
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	browser := exec.CommandContext(ctx, testenv.Program(t, "chromium"), append(args, "--user-data-dir="+folder, "--screenshot="+shot, "file://"+file)...)
	log, err := browser.CombinedOutput()
	content, _ := os.ReadFile(shot)
	picture, undecoded := png.Decode(bytes.NewReader(content))
	if err != nil || undecoded != nil {
		t.Fatalf("%v, %v\n%s", err, undecoded, log)
	}
	leftmost := map[color.RGBA]int{}
	for x := picture.Bounds().Dx() - 1; x > 0; x-- {
		for y := range picture.Bounds().Dy() {
			leftmost[color.RGBAModel.Convert(picture.At(x, y)).(color.RGBA)] = x
		}
	}
	return leftmost
}

func TestInABrowser(t *testing.T) {
	var mu sync.Mutex
	var asked []string
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		asked = append(asked, r.URL.Path)
	}))
	defer server.Close()
	requests := func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(asked)
	}
	markup := strings.ReplaceAll(active, "SERVER", server.URL)
	redirecting := markup + fmt.Sprintf(`<meta http-equiv="refresh" content="0;url=%s/away">`, server.URL)

	builder, err := snapshot.NewBuilder(&config.Config{Root: t.TempDir()}, &secret.Set{})
	if err != nil {
		t.Fatal(err)
	}
	now := outputs(t, newInk, redirecting)
	var p Page
	p.Add("a.ipynb", "its baseline", "this run", builder.Compare(outputs(t, oldInk, "none"), now), strings.Clone)
	page, err := p.HTML("1 changed", []diag.Finding{{Message: redirecting, Detail: redirecting}})
	if err != nil {
		t.Fatal(err)
	}
	if bytes.Index(page, []byte("steady text")) < bytes.LastIndex(page, []byte(`<article class="changed">`)) {
		t.Error("an unchanged cell comes before a changed one")
	}

	at := show(t, page)
	if at[oldInk] == 0 || at[oldInk] > 100 || at[newInk] < 400 || at[changedInk] == 0 {
		t.Errorf("the old image is at %d, the new at %d, and their difference at %d", at[oldInk], at[newInk], at[changedInk])
	}
	for name, at := range map[string]map[color.RGBA]int{"the review": at, "a baseline": show(t, now.Page("a.ipynb").HTML)} {
		if at[framedInk] == 0 || at[scriptInk] != 0 || len(requests()) > 0 {
			t.Errorf("in %s the output is at %d, its script painted at %d, and it asked for %q", name, at[framedInk], at[scriptInk], requests())
		}
	}
	if at := show(t, []byte(markup)); at[scriptInk] == 0 || len(requests()) == 0 {
		t.Error("on its own the output does nothing either, so this test shows nothing")
	}
}
