package sandbox

import (
	"bufio"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"nbcheck/internal/config"
	"nbcheck/internal/testenv"
)

//go:embed testdata/ordinary.py
var ordinaryWork string

func TestOrdinaryWork(t *testing.T) {
	each(t, func(t *testing.T, v variant) {
		b := newBench(t, v, Policy{Project: testenv.Tree(t, map[string]string{"ordinary.py": ordinaryWork})})
		if v != oldLandlock {
			b.forking()
		}
		b.prints(b.newWorkspace(WorkspaceOptions{}), "import runpy; runpy.run_path('ordinary.py', run_name='__main__')", "done")
	}, namespaces, landlock, oldLandlock)
}

func TestExitsAndSignals(t *testing.T) {
	each(t, func(t *testing.T, v variant) {
		b := newBench(t, v, Policy{Project: t.TempDir()})
		for range 2 {
			workspace := b.newWorkspace(WorkspaceOptions{})
			if _, exit := b.run(workspace, "raise SystemExit(3)"); exit != (Exit{Code: 3}) {
				t.Errorf("got %+v", exit)
			}
			b.prints(workspace, "import os; print(os.listdir('/proc/self/fd'))", "['0', '1', '2', '3']") // the last is the listing's
			process, _ := b.begin(workspace, "import time; print(); time.sleep(600)")
			if process.Signal(syscall.SIGTERM); process.Wait() != (Exit{Code: -1, Signal: syscall.SIGTERM}) {
				t.Errorf("got %+v", process.Wait())
			}
			if _, err := workspace.Start(Command{Path: "/no/such/program"}); err == nil || !strings.Contains(err.Error(), "no such file") {
				t.Errorf("starting a missing program: %v", err)
			}
			b.forking()
		}
	}, unconfined, namespaces, landlock)
}

// daemon leaves a process behind that has left its session and its parent, and holds the output open.
const daemon = `import os, time
if os.fork() == 0:
    os.setsid()
    if os.fork() == 0:
        print(); time.sleep(600)
`

func awaitEnd(t *testing.T, output io.Reader) {
	t.Helper()
	if _, err := io.Copy(io.Discard, output); err != nil {
		t.Errorf("a process remains: %v", err)
	}
}

func TestNoProcessRemains(t *testing.T) {
	each(t, func(t *testing.T, v variant) {
		b := newBench(t, v, Policy{Project: t.TempDir()})
		for range 2 {
			workspace := b.newWorkspace(WorkspaceOptions{})
			neighbour, _ := b.begin(workspace, "import time; print(); time.sleep(600)")
			process, output := b.begin(workspace, daemon)
			process.Wait()
			process.Kill()
			awaitEnd(t, output)
			if neighbour.Signal(syscall.SIGTERM); neighbour.Wait().Signal != syscall.SIGTERM {
				t.Errorf("its neighbour %s", neighbour.Wait())
			}

			code := daemon
			if v != unconfined {
				code = "import resource\ntry: resource.setrlimit(10, (0, 0))\nexcept (OSError, ValueError): pass\n" + code // sheds its tag
			}
			_, output = b.begin(workspace, code)
			must(t, workspace.Close())
			awaitEnd(t, output)
			b.forking()
		}
	}, unconfined, namespaces, landlock)
}

func TestKilledRunLeavesNothing(t *testing.T) {
	const role = "TEST_KILLED_RUN"
	each(t, func(t *testing.T, v variant) {
		if project := os.Getenv(role); project != "" {
			b := newBench(t, v, Policy{Project: project}).forking()
			workspace := b.newWorkspace(WorkspaceOptions{})
			_, exchange := workspace.Exchange()
			const lock = "import os; os.chdir(os.getenv('X')); os.makedirs('locked/in'); os.chmod('locked', 0)\n"
			b.start(workspace, lock+daemon, Command{Stdout: os.Stdout, Env: []string{"X=" + exchange}})
			_, _ = io.Copy(io.Discard, os.Stdin)
			return
		}
		scratch := t.TempDir()
		run := exec.Command("/proc/self/exe", "-test.run=^TestKilledRunLeavesNothing$/^"+v.name+"$")
		run.Env = append(os.Environ(), role+"="+t.TempDir(), "TMPDIR="+scratch)
		run.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		_, err := run.StdinPipe()
		must(t, err)
		output, err := run.StdoutPipe()
		must(t, err)
		run.Stderr = run.Stdout // which the supervisor holds until it has cleaned up
		must(t, run.Start())
		line, _ := bufio.NewReader(output).ReadString('\n')
		during, _ := os.ReadDir(scratch)
		must(t, syscall.Kill(-run.Process.Pid, syscall.SIGKILL))
		awaitEnd(t, output)
		_ = run.Wait()
		if after, _ := os.ReadDir(scratch); line != "\n" || len(during) != 1 || len(after) != 0 {
			t.Errorf("printed %q; the scratch folders were %v, and are %v", line, during, after)
		}
	}, unconfined, namespaces, landlock)
}

func TestRunKilledAtItsStartLeavesNothing(t *testing.T) {
	scratch := t.TempDir()
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	must(t, err)
	control := os.NewFile(uintptr(pair[0]), "control")
	defer control.Close()
	must(t, unix.Close(pair[1]))
	supervisor := exec.Command("/proc/self/exe", "--sandbox-supervisor", scratch)
	supervisor.ExtraFiles = []*os.File{control}
	if must(t, supervisor.Run()); exists(scratch) {
		t.Error("the scratch folder remains")
	}
}

func TestNextRunRemovesWhatAKilledSupervisorLeft(t *testing.T) {
	base := testenv.Tree(t, map[string]string{"nbcheck-1/claim": "", "nbcheck-notes/file": ""})
	t.Setenv("TMPDIR", base)
	live := newBench(t, namespaces, Policy{Project: t.TempDir()})
	newBench(t, landlock, Policy{Project: t.TempDir()})
	if exists(filepath.Join(base, "nbcheck-1")) || !exists(filepath.Join(base, "nbcheck-notes")) || !exists(live.setup.Scratch) {
		t.Errorf("there is:\n%s", describe(t, base))
	}
}

func TestLimits(t *testing.T) {
	each(t, func(t *testing.T, v variant) {
		b := newBench(t, v, Policy{Project: t.TempDir(), Config: config.Sandbox{Memory: "64MiB", Processes: 8, FileSize: "1MiB"}}).forking()
		for _, test := range []struct{ code, want string }{
			{"data = b'x' * (100 << 20); time.sleep(600)", "ran out of memory, at the sandbox's limit of 64 MiB; raise `sandbox.memory`"},
			{"os.fork(); data = b'x' * (40 << 20); time.sleep(600)", "ran out of memory"},
			{"data = b'x' * (30 << 20); os.fork(); os.fork(); time.sleep(0.3)", "exited with code 0"}, // shared pages count once
			{"[os.fork() for _ in range(4)]; time.sleep(600)", "limit of 8 processes; raise `sandbox.processes`"},
			{"open('big', 'wb').write(bytes(2 << 20))", "limit of 1.0 MiB; raise `sandbox.file-size`"},
			{"signal.signal(signal.SIGXFSZ, signal.SIG_DFL); open('big', 'wb').write(bytes(2 << 20))", "was stopped: a file reached"},
		} {
			workspace := b.newWorkspace(WorkspaceOptions{})
			output, exit := b.run(workspace, "import os, signal, time\n"+test.code)
			reason := workspace.Explain(output)
			b.prints(workspace, "print('usable')", "usable")
			must(t, workspace.Close())
			if got := fmt.Sprint(exit, reason); !strings.Contains(got, test.want) {
				t.Errorf("%s: %s, want %s", test.code, got, test.want)
			}
		}
	}, namespaces, landlock)
}

func TestFontsAreListedOnce(t *testing.T) {
	// It stands in for matplotlib, whose listing takes seconds, and keeps its cache in the same place.
	const library = `import os, pathlib
def get_cachedir(): return os.path.expanduser("~/.cache/matplotlib")
cache = pathlib.Path(get_cachedir(), "fontlist-v1.json")
cached = cache.exists()
if not cached: cache.parent.mkdir(parents=True); cache.write_text(os.urandom(8).hex())`
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	project := testenv.Tree(t, map[string]string{"matplotlib/__init__.py": library, "matplotlib/font_manager.py": ""})
	lists := map[string]bool{}
	each(t, func(t *testing.T, v variant) {
		b := newBench(t, v, Policy{Project: project})
		const code = "import matplotlib as m; print(m.cached, m.cache.read_text())"
		before, _ := b.run(b.newWorkspace(WorkspaceOptions{}), code)
		b.PrepareFonts(t.Context(), Command{Path: b.python, Env: []string{"PYTHONPATH=" + project}})
		after, _ := b.run(b.newWorkspace(WorkspaceOptions{}), code)
		if lists[after] = true; !strings.HasPrefix(before, "False") || !strings.HasPrefix(after, "True") || len(lists) != 1 {
			t.Errorf("before: %s; after, in all runs: %v", before, lists)
		}
	}, namespaces, landlock)
}

// TestAsAnotherUser runs the other tests again without root's rights, if it has them.
func TestAsAnotherUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("the other tests have run without root's rights")
	}
	const nobody = 65534
	dir, err := os.MkdirTemp("", "user")
	must(t, err)
	binary, environment := filepath.Join(dir, "test"), filepath.Join(dir, "env")
	for _, path := range []string{dir, binary, environment} {
		defer os.Remove(path) // not RemoveAll, which would follow a mount
	}
	must(t, errors.Join(os.Chmod(dir, 0o755), os.WriteFile(binary, nil, 0o755), os.Mkdir(environment, 0o755)))
	self, err := os.Executable()
	must(t, err)
	run := exec.Command(binary, "-test.skip=AsAnotherUser")
	run.Dir, run.Env = dir, []string{"PATH=/usr/bin:/bin", "HOME=/nonexistent", "NBCHECK_TEST_ENV=" + environment}
	run.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	python := testenv.Python(t)

	// The binary and Python may lie in root's home, so a thread with mounts of its own shows them elsewhere.
	var output []byte
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		err := unix.Unshare(unix.CLONE_NEWNS)
		if err == nil {
			err = unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, "")
		}
		if err == nil {
			err = errors.Join(unix.Mount(self, binary, "", unix.MS_BIND, ""),
				unix.Mount(filepath.Dir(filepath.Dir(python)), environment, "", unix.MS_BIND|unix.MS_RDONLY, ""))
		}
		if err == nil {
			output, err = run.CombinedOutput()
		}
		done <- err
	}()
	if err := <-done; err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

// BenchmarkDocument measures what the sandbox adds to a document: compare each backend with "none".
func BenchmarkDocument(b *testing.B) {
	files := map[string]string{".env": "", ".git/config": "", ".git/HEAD": ""}
	for i := range 2000 {
		files[fmt.Sprintf("data/%d.csv", i)], files[fmt.Sprintf("docs/%d.md", i%20)], files[fmt.Sprintf("src/%d.py", i%50)] = "1", "text", "pass"
	}
	project := testenv.Tree(b, files)
	for _, v := range []variant{unconfined, namespaces, landlock} {
		b.Run(v.name, func(b *testing.B) {
			bench := newBench(b, v, Policy{Project: project}).forking()
			for b.Loop() {
				workspace, err := bench.Workspace(WorkspaceOptions{Name: "docs/1.md"})
				must(b, err)
				// Python lists the working folder when it first imports.
				bench.prints(workspace, "import os; os.listdir(); print(open('../data/1.csv').read()); os._exit(0)", "1")
				must(b, workspace.Close())
			}
		})
	}
}
