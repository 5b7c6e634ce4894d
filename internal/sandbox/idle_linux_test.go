package sandbox

import (
	"os"
	"path/filepath"
	"testing"

	"nbcheck/internal/testenv"
)

// observe prints all that one workspace could learn of an earlier one.
const observe = `import ctypes, os, socket
print(os.getpid(), sorted(name for name in os.listdir("/proc") if name.isdigit()), open("data.txt").read())
for top in ".", "/tmp", "/var/tmp", "/dev/shm", "/dev/pts", "/run/nbcheck":
    for folder, _, files in sorted(os.walk(top)):
        print(folder, os.stat(folder).st_mode, os.listxattr(folder), sorted(files))
print(ctypes.CDLL(None).shmget(7, 0, 0))
socket.socket().bind(("127.0.0.1", 8765))`

func TestReusedNamespacesShowNothingOfTheLastWorkspace(t *testing.T) {
	project := testenv.Tree(t, map[string]string{"data.txt": "one"})
	for _, policy := range []Policy{{Project: project}, {Project: project, Record: true}, {Project: project, Home: t.TempDir()}} {
		b := newBench(t, namespaces, policy).forking()
		use := func(code string) (printed, dir string) {
			workspace := b.newWorkspace(WorkspaceOptions{})
			printed, exit := b.run(workspace, "import ctypes, os, socket, time\n"+code)
			if exit != (Exit{}) {
				t.Fatalf("%s\n%s, and printed:\n%s", code, exit, printed)
			}
			must(t, workspace.Close())
			return printed, workspace.view.Dir
		}
		want, _ := use(observe)
		for code, reusable := range map[string]bool{
			"open('data.txt').read(); os.system('true')":                           true,
			"os.makedirs('/tmp/a/b', 0o500); open('/var/tmp/a', 'w')":              true,
			"open('/dev/shm/a', 'w'); os.symlink('/usr', '/run/nbcheck/x/a')":      true,
			"assert ctypes.CDLL(None).shmget(7, 1, 0o1600) >= 0":                   true,
			"open(os.environ['HOME'] + '/a', 'w')":                                 policy.Home == "",
			"open('new.txt', 'w')":                                                 false,
			"open('data.txt', 'a').write('two')":                                   false,
			"os.remove('data.txt')":                                                false,
			"os.chmod('.', 0o711)":                                                 false,
			"os.chmod('/var/tmp', 0o711)":                                          false,
			"os.setxattr('/var/tmp', 'user.a', b'')":                               false,
			"if not os.fork(): os.setsid(); os.closerange(0, 3); time.sleep(1000)": false,
			"s = socket.create_server(('', 8765)); c = socket.create_connection(s.getsockname()); s.accept()[0].close()": false,
		} {
			_, first := use(code)
			got, second := use(observe)
			if got != want {
				t.Errorf("after %s\na workspace saw:\n%s\nwant:\n%s", code, got, want)
			}
			if reused := first == second; reused != reusable && exists("/proc/sys/kernel/ns_last_pid") {
				t.Errorf("after %s\nreused = %v", code, reused)
			}
		}
	}
}

func TestAnotherViewIsNotReused(t *testing.T) {
	b := newBench(t, namespaces, Policy{Project: t.TempDir()})
	must(t, b.newWorkspace(WorkspaceOptions{}).Close())
	software := t.TempDir()
	must(t, os.WriteFile(filepath.Join(software, "pyvenv.cfg"), nil, 0o644))
	b.AllowRead(software)
	b.prints(b.newWorkspace(WorkspaceOptions{}), "import os; print(os.listdir('"+software+"'))", "['pyvenv.cfg']")
}
