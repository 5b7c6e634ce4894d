package sandbox

import (
	"bufio"
	"bytes"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"nbcheck/internal/sandbox/confine"
	"nbcheck/internal/testenv"
)

func TestMain(m *testing.M) {
	RunChildIfAsked()
	os.Exit(m.Run())
}

// variant is a way in which a machine may confine.
type variant struct {
	name      string
	backend   confine.Backend
	newestABI int
}

var (
	unconfined  = variant{"none", confine.None, 0}
	namespaces  = variant{"namespaces", confine.Namespaces, 0}
	landlock    = variant{"landlock", confine.Landlock, 0}
	oldLandlock = variant{"landlock of Linux 5.13", confine.Landlock, 1}
)

func each(t *testing.T, test func(*testing.T, variant), variants ...variant) {
	for _, v := range variants {
		t.Run(v.name, func(t *testing.T) { test(t, v) })
	}
}

// bench is a sandbox with a Python in it.
type bench struct {
	*Sandbox
	t      testing.TB
	python string
	warm   *Warm // if set, code runs in forks of it
}

func newBench(t testing.TB, v variant, policy Policy) *bench {
	t.Helper()
	policy.Disabled = v == unconfined
	candidates := []confine.Setup{{Backend: v.backend, NewestABI: v.newestABI, Record: policy.Record && v != unconfined}}
	if policy.Config.Write != nil { // which rules namespaces out
		candidates = append(candidates, confine.Setup{Backend: confine.Landlock})
	}
	box, err := open(t.Context(), policy, candidates...)
	must(t, err)
	t.Cleanup(func() { must(t, box.Close()) })
	b := &bench{Sandbox: box, t: t, python: testenv.Python(t)}
	b.AllowRead(filepath.Dir(filepath.Dir(b.python)))
	return b
}

// forking makes the bench fork its processes from now on.
func (b *bench) forking() *bench {
	const script = "import sys\nserver = {}\nexec(sys.argv[1], server)\nexec(server['serve']())"
	var err error
	b.warm, err = b.StartWarm(Command{Path: b.python, Args: []string{"-uSc", script, ForkServerSource}, Stderr: os.Stderr})
	must(b.t, err)
	b.t.Cleanup(b.warm.Close)
	return b
}

func (b *bench) newWorkspace(options WorkspaceOptions) *Workspace {
	b.t.Helper()
	workspace, err := b.Workspace(options)
	must(b.t, err)
	b.t.Cleanup(func() { must(b.t, workspace.Close()) })
	return workspace
}

func (b *bench) start(workspace *Workspace, code string, command Command) *Process {
	b.t.Helper()
	command.Path, command.Args = b.python, []string{"-uSc", code}
	command.Dir = filepath.Join(b.policy.Project, filepath.Dir(workspace.options.Name))
	start := workspace.Start
	if b.warm != nil {
		start = func(command Command) (*Process, error) { return b.warm.Fork(workspace, command, []byte(code)) }
	}
	process, err := start(command)
	must(b.t, err)
	return process
}

// run returns what code printed, and how it ended.
func (b *bench) run(workspace *Workspace, code string) (string, Exit) {
	b.t.Helper()
	var output bytes.Buffer
	process := b.start(workspace, code, Command{Stdout: &output, Stderr: &output})
	defer time.AfterFunc(2*time.Minute, process.Kill).Stop()
	exit := process.Wait()
	return strings.TrimSpace(output.String()), exit
}

func (b *bench) prints(workspace *Workspace, code, want string) {
	b.t.Helper()
	if got, exit := b.run(workspace, code); got != want || exit != (Exit{}) {
		b.t.Errorf("%s\n%s, and printed:\n%s\nwant:\n%s", code, exit, got, want)
	}
}

// begin returns once code has printed a line. The reader ends when no process has that output any more.
func (b *bench) begin(workspace *Workspace, code string) (*Process, *bufio.Reader) {
	b.t.Helper()
	process, output := b.startPiped(workspace, code)
	_, err := output.ReadString('\n')
	must(b.t, err)
	return process, output
}

// firstLine leaves the code running.
func (b *bench) firstLine(workspace *Workspace, code string) string {
	b.t.Helper()
	_, output := b.startPiped(workspace, code)
	line, err := output.ReadString('\n')
	must(b.t, err)
	return strings.TrimSpace(line)
}

func (b *bench) startPiped(workspace *Workspace, code string) (*Process, *bufio.Reader) {
	b.t.Helper()
	r, w, err := os.Pipe()
	must(b.t, err)
	b.t.Cleanup(func() { r.Close() })
	process := b.start(workspace, code, Command{Stdout: w, Stderr: os.Stderr})
	w.Close()
	must(b.t, r.SetReadDeadline(time.Now().Add(time.Minute)))
	return process, bufio.NewReader(r)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// serve greets whoever connects, and returns its address.
func serve(t *testing.T, network, address string) string {
	t.Helper()
	listener, err := net.Listen(network, address)
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			_, _ = connection.Write([]byte("hello"))
			connection.Close()
		}
	}()
	return listener.Addr().String()
}

// describe lists all that can be known of a folder's files.
func describe(t *testing.T, dir string) string {
	t.Helper()
	var lines []string
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		must(t, err)
		info, err := entry.Info()
		must(t, err)
		content, _ := os.ReadFile(path)
		lines = append(lines, strings.Join([]string{path, info.Mode().String(), info.ModTime().String(), string(content)}, " "))
		return nil
	}))
	return strings.Join(lines, "\n")
}
