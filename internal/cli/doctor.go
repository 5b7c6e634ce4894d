package cli

import (
	"cmp"
	"fmt"
	"os/exec"

	"github.com/spf13/cobra"

	"nbcheck/internal/report"
	"nbcheck/internal/run/golang"
	"nbcheck/internal/sandbox"
)

// tool is something that blocks run on.
type tool struct {
	Name   string `json:"name"`
	Found  bool   `json:"found"`
	Detail string `json:"detail"`
}

func doctorCommand(x *invocation) *cobra.Command {
	e := &execution{invocation: x}
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Show the interpreters found and the protections in force",
		Long: `doctor probes the sandbox, and shows what "run" would use in this project. It exits with 2 where
code cannot be confined. A missing interpreter is shown, and is no failure.`,
		Example: "  nbcheck doctor\n  nbcheck doctor --python .venv --trust-config",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return e.doctor() },
	}
	e.registerConfinement(cmd.Flags())
	return cmd
}

func (e *execution) doctor() error {
	defer e.close()
	if err := e.open(nil); err != nil {
		return err
	}
	e.report.Blocks, e.report.NoFiles = nil, true
	unconfined := e.start()
	tools := append(e.pythonTools(), goTool(e.config.Root), shellTool())
	found := report.Table{Title: "Interpreters", Header: []string{"Name", "Found"}}
	for _, tool := range tools {
		found.Rows = append(found.Rows, []string{tool.Name, tool.Detail})
	}
	e.report.AddSection("interpreters", tools, found)

	protections := []sandbox.Protection{{Name: "backend", State: "none holds"}}
	if unconfined == nil {
		protections = e.runner.Sandbox().Protections()
	}
	inForce := report.Table{Title: "Sandbox", Header: []string{"Protection", "State"}}
	for _, protection := range protections {
		inForce.Rows = append(inForce.Rows, []string{protection.Name, protection.State})
	}
	e.report.AddSection("sandbox", protections, inForce)
	return cmp.Or(unconfined, e.invocation.finish())
}

// pythonTools asks the interpreter, which the project may have supplied, and so only in the sandbox.
func (e *execution) pythonTools() []tool {
	if e.runner == nil {
		return []tool{{"python", false, "not asked, since it would run unconfined"}}
	}
	host := e.runner.Python()
	host.Say = nil
	python, err := host.Interpreter(e.ctx)
	if err != nil {
		return []tool{{"python", false, err.Error()}}
	}
	tools := []tool{{"python", true, fmt.Sprintf("%s at %s, from %s", python.Version, host.Shown(python.Path), python.Origin)}}
	room, err := e.runner.Sandbox().Room(sandbox.RoomOptions{})
	if err != nil {
		return append(tools, tool{"ipykernel", false, err.Error()})
	}
	defer room.Close()
	for _, module := range [][2]string{{"ipykernel", "Jupyter notebooks"}, {"marimo", "marimo notebooks"}, {"coverage", "measuring Python lines"}} {
		found, _ := host.Importable(e.ctx, room, e.config.Root, module[0]) // it fails only on Ctrl-C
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
