package executor

import (
	"fmt"
	"os/exec"

	"nbcheck/internal/diag"
	"nbcheck/internal/run/golang"
	"nbcheck/internal/sandbox"
)

// tool is something that blocks run on.
type tool struct {
	Name   string `json:"name"`
	Found  bool   `json:"found"`
	Detail string `json:"detail"`
}

// Doctor probes the sandbox, and shows what a run would use. The error says why code cannot be confined.
func (e *Executor) Doctor() (*Result, error) {
	_, unconfined := e.Runner()
	tools := append(e.pythonTools(), goTool(e.Root), shellTool())
	found := diag.Table{Title: "Interpreters", Header: []string{"Name", "Found"}}
	for _, tool := range tools {
		found.Rows = append(found.Rows, []string{tool.Name, tool.Detail})
	}
	e.verdict.Section("interpreters", tools, found)

	protections := []sandbox.Protection{{Name: "backend", State: "none holds"}}
	if unconfined == nil {
		protections = e.runner.Sandbox().Protections()
	}
	inForce := diag.Table{Title: "Sandbox", Header: []string{"Protection", "State"}}
	for _, protection := range protections {
		inForce.Rows = append(inForce.Rows, []string{protection.Name, protection.State})
	}
	e.verdict.Section("sandbox", protections, inForce)
	return e.Conclude(diag.Verdict{}), unconfined
}

// pythonTools asks the interpreter, which the project may have supplied, and so only in the sandbox.
func (e *Executor) pythonTools() []tool {
	if e.runner == nil {
		return []tool{{"python", false, "not asked, since it would run unconfined"}}
	}
	host := e.runner.Python()
	host.Say = nil
	python, err := host.Interpreter(e.Context)
	if err != nil {
		return []tool{{"python", false, err.Error()}}
	}
	tools := []tool{{"python", true, fmt.Sprintf("%s at %s, from %s", python.Version, host.Shown(python.Path), python.Origin)}}
	workspace, err := e.runner.Sandbox().Workspace(sandbox.WorkspaceOptions{})
	if err != nil {
		return append(tools, tool{"ipykernel", false, err.Error()})
	}
	defer workspace.Close()
	for _, module := range [][2]string{{"ipykernel", "Jupyter notebooks"}, {"marimo", "marimo notebooks"}, {"coverage", "measuring Python lines"}} {
		found, _ := python.Importable(e.Context, workspace, e.Root, module[0]) // it fails only on Ctrl-C
		detail := "no; needed for " + module[1]
		if found {
			detail = "yes"
		}
		tools = append(tools, tool{module[0], found, detail})
	}
	return tools
}

func goTool(project string) tool {
	version, dir, err := golang.Toolchain(project)
	if err != nil {
		return tool{"go", false, fmt.Sprintf("no: %v; the embedded yaegi interprets Go blocks", err)}
	}
	return tool{"go", true, version + " at " + dir}
}

func shellTool() tool {
	path, err := exec.LookPath("bash")
	if err != nil {
		return tool{"bash", false, "no; needed for shell blocks"}
	}
	return tool{"bash", true, path}
}
