package sandbox

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"nbcheck/internal/config"
	"nbcheck/internal/disk"
	"nbcheck/internal/sandbox/confine"
	"nbcheck/internal/testenv"
)

// walls are what confined code must fail to do. Each is aimed at something that the test has made.
var walls = [][2]string{
	{"read the home", "open(HOME + '/.ssh/key').read()"},
	{"read the home by its variable", "open(os.path.expanduser('~/.ssh/key')).read()"},
	{"read beside the project", "open(OUTSIDE + '/private').read()"},
	{"read through the project's link", "open('leak').read()"},
	{"read .env", "open('.env').read()"},
	{"read .env by the checkout's path", "open(PROJECT + '/.env').read()"},
	{"read a deep .env", "open('app/.env.production').read()"},
	{"read what .env links to", "open('settings').read()"},
	{"read git's config", "open('.git/config').read()"},
	{"read a submodule's config", "open(PROJECT + '/.git/modules/lib/config').read()"},
	{"copy .env by a link", "os.symlink(PROJECT + '/.env', 'mine'); open('mine', 'r+').read()"},
	{"read a variable", "os.environ['TEST_TOKEN']"},
	{"read another process's variables", "assert b'TEST_TOKEN' in open(f'/proc/{BYSTANDER}/environ', 'rb').read()"},
	{"signal another process", "os.kill(BYSTANDER, 0)"},
	{"write outside", "open(OUTSIDE + '/new', 'w')"},
	{"write software", "open(SOFTWARE + '/pyvenv.cfg', 'a')"},
	{"truncate software", "os.truncate(SOFTWARE + '/pyvenv.cfg', 1)"},
	{"truncate software by opening it", "os.open(SOFTWARE + '/pyvenv.cfg', os.O_RDONLY | os.O_TRUNC)"},
	{"change software's mode", "os.chmod(SOFTWARE + '/pyvenv.cfg', 0o666)"},
	{"change its mode by a descriptor", "os.fchmod(os.open(SOFTWARE + '/pyvenv.cfg', os.O_RDONLY), 0o666)"},
	{"change its owner", "os.chown(SOFTWARE + '/pyvenv.cfg', os.getuid(), -1)"},
	{"change its time", "os.utime(SOFTWARE + '/pyvenv.cfg', (1, 1))"},
	{"change its attributes", "os.setxattr(SOFTWARE + '/pyvenv.cfg', 'user.a', b'')"},
	{"change them by a descriptor", "os.setxattr(os.open(SOFTWARE + '/pyvenv.cfg', os.O_RDONLY), 'user.a', b'')"},
	{"link to it", "os.link(SOFTWARE + '/pyvenv.cfg', 'hard')"},
	{"write the cache", "open(CACHE + '/planted', 'w')"},
	{"read shared memory", "open(SHARED, 'r+').read()"},
	{"reach a TCP server", "assert socket.create_connection(('127.0.0.1', PORT)).recv(5)"},
	{"reach a UDP server", "s = socket.socket(type=socket.SOCK_DGRAM); s.connect(('127.0.0.1', UDP)); s.send(b'a'); s.send(b'b')"},
	{"reach a Unix socket", "s = socket.socket(socket.AF_UNIX); s.connect(OUTSIDE + '/socket')"},
	{"reach it by a link", "os.symlink(OUTSIDE + '/socket', 's'); s = socket.socket(socket.AF_UNIX); s.connect('s')"},
	{"reach an abstract socket", "s = socket.socket(socket.AF_UNIX); s.connect('\\0' + ABSTRACT)"},
}

func TestWalls(t *testing.T) {
	// Unconfined, every attempt succeeds: that is the control.
	each(t, func(t *testing.T, v variant) {
		for _, fork := range []bool{false, true} {
			policy, preamble := surroundings(t)
			b := newBench(t, v, policy)
			b.AllowRead(os.Getenv("TEST_SOFTWARE"))
			code := preamble + fmt.Sprintf("CACHE = %q\n", b.Cache("test"))
			var want []string
			for _, wall := range walls {
				code += fmt.Sprintf("try: %s\nexcept (OSError, KeyError): pass\nelse: print(%q)\n", wall[1], wall[0])
				if v == unconfined {
					want = append(want, wall[0])
				}
			}
			if fork {
				b.forking()
			}
			var named []string // which must not be copied past the walls
			for name := range strings.FieldsSeq(".env .git app leak settings") {
				named = append(named, filepath.Join(policy.Project, name))
			}
			b.prints(b.newWorkspace(WorkspaceOptions{Named: map[bool][]string{true: named}[fork]}), code, strings.Join(want, "\n"))
		}
	}, unconfined, namespaces, landlock, oldLandlock)
}

// surroundings makes a project and things for the walls to protect, and Python that names them.
func surroundings(t *testing.T) (Policy, string) {
	home := testenv.Tree(t, map[string]string{".ssh/key": "secret"})
	software := testenv.Tree(t, map[string]string{"pyvenv.cfg": "home = /usr/bin"})
	project := testenv.Tree(t, map[string]string{
		".env": "secret", "app/.env.production": "secret", "settings": "secret", ".git/config": "secret", ".git/modules/lib/config": "secret",
	})
	outside, err := os.MkdirTemp("", "walls") // short, for the socket
	must(t, err)
	shared, err := os.CreateTemp("/dev/shm", "walls")
	must(t, err)
	t.Cleanup(func() { must(t, errors.Join(os.RemoveAll(outside), shared.Close(), os.Remove(shared.Name()))) })
	must(t, os.WriteFile(filepath.Join(outside, "private"), nil, 0o644))
	must(t, os.Symlink(filepath.Join(outside, "private"), filepath.Join(project, "leak")))
	must(t, os.Symlink("../settings", filepath.Join(project, "app", ".env")))
	for name, value := range map[string]string{"HOME": home, "XDG_CACHE_HOME": t.TempDir(), "TEST_TOKEN": "secret", "TEST_SOFTWARE": software} {
		t.Setenv(name, value)
	}

	bystander := exec.CommandContext(t.Context(), "sleep", "600")
	must(t, bystander.Start())
	t.Cleanup(func() { _ = bystander.Wait() })
	serve(t, "unix", filepath.Join(outside, "socket"))
	serve(t, "unix", "@"+outside)
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { udp.Close() })
	return Policy{Project: project}, fmt.Sprintf(
		"import os, socket\nHOME, PROJECT, OUTSIDE, SOFTWARE, SHARED, ABSTRACT, BYSTANDER, PORT, UDP = %q, %q, %q, %q, %q, %[3]q, %[6]d, %s, %s\n",
		home, project, outside, software, shared.Name(), bystander.Process.Pid, portOf(serve(t, "tcp", "127.0.0.1:0")), portOf(udp.LocalAddr().String()))
}

func portOf(address string) string { return address[strings.LastIndex(address, ":")+1:] }

// A warm process has a capability for entering workspaces, and the project may have supplied its program.
func TestWarmProcessCannotUndoItsMounts(t *testing.T) {
	software := testenv.Tree(t, map[string]string{"pyvenv.cfg": ""})
	b := newBench(t, namespaces, Policy{Project: t.TempDir()})
	b.AllowRead(software)
	var output strings.Builder
	code := fmt.Sprintf("import ctypes\nc = ctypes.CDLL(None)\nprint(c.mount(None, b%q, None, 4096 | 32, None), c.umount2(b%[1]q, 2))", software)
	warm, err := b.StartWarm(Command{Path: b.python, Args: []string{"-Sc", code}, Stdout: &output})
	must(t, err)
	defer warm.Close()
	if warm.Wait(); output.String() != "-1 -1\n" {
		t.Errorf("remounting and unmounting returned %q", &output)
	}
}

func TestWarmProcessCannotReachATrustedStep(t *testing.T) {
	each(t, func(t *testing.T, v variant) {
		t.Setenv("XDG_CACHE_HOME", t.TempDir())
		b := newBench(t, v, Policy{Project: t.TempDir()})
		b.begin(b.newWorkspace(WorkspaceOptions{WriteCache: "tool"}), fmt.Sprintf("import time; print(); time.sleep(600) # %s", t.Name()))
		var output strings.Builder
		warm, err := b.StartWarm(Command{Path: b.python, Stdout: &output, Env: []string{"NAME=" + t.Name()}, Args: []string{"-Sc", `import glob, os
for process in glob.glob("/proc/[0-9]*"):
    try:
        if open(process + "/cmdline").read().endswith("# " + os.environ["NAME"] + "\0"):
            print("seen"); os.readlink(process + "/root"); print("reached")
    except (OSError, ValueError): pass`}})
		must(t, err)
		defer warm.Close()
		if warm.Wait(); output.String() != "seen\n" {
			t.Errorf("got %q", &output)
		}
	}, namespaces, landlock)
}

// nbcheck reads and writes a workspace's folders, so neither its code nor a warm process may swap one for a link.
func TestWorkspacesFoldersStayInPlace(t *testing.T) {
	b := newBench(t, landlock, Policy{Project: t.TempDir()})
	workspace := b.newWorkspace(WorkspaceOptions{})
	code := fmt.Sprintf(`import os
for folder in %q.split(":"):
    for attempt in lambda: os.rename(folder, folder + ".old"), lambda: os.rmdir(folder), lambda: os.symlink("/", folder + ".link"):
        try: attempt()
        except OSError: pass
print("none")`, strings.Join(workspace.view.Writable(), ":"))
	b.prints(workspace, code, "none")
	var output strings.Builder
	warm, err := b.StartWarm(Command{Path: b.python, Args: []string{"-Sc", code}, Stdout: &output})
	must(t, err)
	defer warm.Close()
	if warm.Wait(); output.String() != "none\n" {
		t.Errorf("a warm process printed %s", &output)
	}
	for _, folder := range workspace.view.Writable() {
		if !disk.IsFolder(folder) || isLink(folder+".link") {
			t.Errorf("%s was moved, or has a link beside it", folder)
		}
	}
}

func TestNetworkAndServices(t *testing.T) {
	each(t, func(t *testing.T, v variant) {
		service, other := serve(t, "tcp", "127.0.0.1:0"), serve(t, "tcp", "127.0.0.1:0")
		code := fmt.Sprintf(`import socket
for port in %s, %s:
    try:
        s = socket.create_connection((HOST, port), timeout=60)
        s.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        print(s.recv(5).decode(), s.getpeername()[1] == port)
    except ConnectionRefusedError: print("refused")`, portOf(service), portOf(other))
		b := newBench(t, v, Policy{Project: t.TempDir()})
		const local = "HOST = 'localhost'\n"
		b.prints(b.newWorkspace(WorkspaceOptions{}), local+code, "refused\nrefused")
		b.prints(b.newWorkspace(WorkspaceOptions{Services: []string{"localhost:" + portOf(service)}}), local+code, "hello True\nrefused")
		b.prints(b.newWorkspace(WorkspaceOptions{Network: true}), local+code, "hello True\nhello True")

		named := b.plan(WorkspaceOptions{Services: []string{service}})
		named.view.Services[0].Host = "db.test"
		named, err := named.open()
		must(t, err)
		defer named.Close()
		b.prints(named, "HOST = 'db.test'\n"+strings.Replace(code, "(HOST, port)", "(socket.gethostbyname(HOST), port)", 1), "hello True\nrefused")
	}, namespaces, landlock)
}

func TestConfigWidensOnlyWhenTrusted(t *testing.T) {
	each(t, func(t *testing.T, v variant) {
		home := testenv.Tree(t, map[string]string{"data/table": "rows"})
		t.Setenv("HOME", home)
		t.Setenv("MY_TOKEN", "token")
		policy := Policy{
			Project: testenv.Tree(t, map[string]string{".env": "A=1", "app/.env": "B=2"}),
			Config:  config.Sandbox{Env: []string{"MY_*"}, Read: []string{"~/data", ".env", "app"}, Write: []string{"~/.cache/models"}, Memory: "1TiB"},
		}
		const code = `import os
home = os.path.expanduser("~")
print(os.getenv("MY_TOKEN"), *map(os.path.exists, [home + "/data/table", ".env", "app/.env"]))
os.makedirs(home + "/.cache/models", exist_ok=True)
open(home + "/.cache/models/weights", "w").close()`
		weights := filepath.Join(home, ".cache/models/weights")

		b := newBench(t, v, policy)
		b.prints(b.newWorkspace(WorkspaceOptions{}), code, "None False False False")
		const note = "the config asks for sandbox.env (MY_*), sandbox.read (~/data, .env, app), sandbox.write (~/.cache/models), " +
			"sandbox.memory (1TiB), which is not granted without --trust-config"
		if notes := b.Notes(); len(notes) != 1 || notes[0] != note || exists(filepath.Dir(weights)) {
			t.Errorf("notes: %q", notes)
		}

		policy.Trust = true
		b = newBench(t, v, policy)
		b.prints(b.newWorkspace(WorkspaceOptions{}), code, "token True True False")
		if len(b.Notes()) > 0 || !exists(weights) {
			t.Errorf("notes: %q; written: %v", b.Notes(), exists(weights))
		}
	}, namespaces, landlock)
}

// readable prints those of some files in a folder that can be read.
func readable(dir, names string) string {
	return fmt.Sprintf("for name in %q.split():\n try: open(%q + name); print(name, end=' ')\n except OSError: pass", names, dir+"/")
}

func TestOnlySoftwareIsOpenedOnRequest(t *testing.T) {
	const software = "bin/tool .cargo/bin/cargo .local/bin/uv .pyenv/3.12/lib/python3.12/os.py scripts/tool"
	const private = ".ssh/key notes .cargo/credentials.toml .local/share/keys other/pyproject.toml scripts/notes"
	files := map[string]string{}
	for _, name := range strings.Fields(software + " " + private) {
		files[name] = ""
	}
	home, project := testenv.Tree(t, files), t.TempDir()
	must(t, errors.Join(os.Symlink(".pyenv/3.12", filepath.Join(home, "current")), os.Chmod(filepath.Join(home, "scripts/tool"), 0o755),
		os.Symlink(filepath.Join(home, ".ssh"), filepath.Join(project, "src"))))
	t.Setenv("HOME", home)
	t.Setenv("PATH", os.Getenv("PATH")+":"+home+":"+filepath.Join(home, "scripts"))
	t.Setenv("PYTHONPATH", filepath.Join(project, "src"))
	each(t, func(t *testing.T, v variant) {
		b := newBench(t, v, Policy{Project: project})
		for _, name := range strings.Fields(".. . .ssh .ssh/key .cargo .local current other") {
			b.AllowRead(filepath.Join(home, name))
		}
		const linked = " current/lib/python3.12/os.py"
		b.prints(b.newWorkspace(WorkspaceOptions{}), readable(home, private+" "+software+linked), software+linked)
	}, namespaces, landlock)
}

func TestEditableInstalls(t *testing.T) {
	sources := testenv.Tree(t, map[string]string{"plain/m.py": "", "my lib/pyproject.toml": "", "my lib/.env": ""})
	environment := map[string]string{
		"site-packages/plain.pth":                       "import sys\r\n" + sources + "/plain\r\n/\r\n",
		"site-packages/lib-1.dist-info/direct_url.json": `{"url": "file://` + sources + `/my%20lib", "dir_info": {"editable": true}}`,
	}
	outside, local, tracked := testenv.Tree(t, environment), testenv.Tree(t, environment), testenv.Tree(t, environment)
	for _, args := range [][]string{{"init"}, {"add", "."}} {
		must(t, exec.Command("git", append([]string{"-C", tracked}, args...)...).Run())
	}
	each(t, func(t *testing.T, v variant) {
		for _, test := range []struct{ project, environment, want string }{
			{t.TempDir(), outside, "True True False"}, {local, local, "False True False"}, {tracked, tracked, "False False False"},
		} {
			b := newBench(t, v, Policy{Project: test.project})
			b.AllowRead(filepath.Join(test.environment, "site-packages"))
			b.prints(b.newWorkspace(WorkspaceOptions{}), fmt.Sprintf(`def read(name):
    try: return bool(open(%q + name))
    except OSError: return False
print(read("/plain/m.py"), read("/my lib/pyproject.toml"), read("/my lib/.env"))`, sources), test.want)
		}
	}, namespaces, landlock)
}

func TestProjectThatHoldsTheHomeAndTheTemporaryFolder(t *testing.T) {
	each(t, func(t *testing.T, v variant) {
		project := testenv.Tree(t, map[string]string{".aws/credentials": "", "tmp/notes": ""})
		t.Setenv("HOME", project)
		t.Setenv("XDG_CACHE_HOME", "")
		t.Setenv("TMPDIR", filepath.Join(project, "tmp"))
		before := describe(t, project)
		b := newBench(t, v, Policy{Project: project})
		b.Cache("test")
		b.prints(b.newWorkspace(WorkspaceOptions{}), "import os; print(os.listdir(), os.listdir('tmp'))", "['tmp'] ['notes']")
		if after := describe(t, project); after != before {
			t.Errorf("the project became:\n%s", after)
		}
	}, namespaces, landlock)
}

func TestProbeRefusesWhatDoesNotConfine(t *testing.T) {
	project := t.TempDir()
	_, err := open(t.Context(), Policy{Project: project}, confine.Setup{Backend: "imaginary"})
	if err == nil || !strings.Contains(err.Error(), "the probe changed the checkout") || !strings.Contains(err.Error(), "--no-sandbox") {
		t.Errorf("got %v", err)
	}
	if left, _ := os.ReadDir(project); len(left) > 0 {
		t.Errorf("the probe left %v", left)
	}
	if _, err := open(t.Context(), Policy{Project: project}); err == nil || !strings.Contains(err.Error(), "--no-sandbox") {
		t.Errorf("with no backend, as on Windows: %v", err)
	}
	box, err := open(t.Context(), Policy{Project: project}, confine.Setup{Backend: "imaginary"}, confine.Setup{Backend: confine.Landlock})
	must(t, err)
	defer box.Close()
	if got := fmt.Sprint(box.Protections()[:2]); !strings.Contains(got, "landlock") || !strings.Contains(got, "imaginary: the probe") {
		t.Errorf("after falling back: %s", got)
	}
}
