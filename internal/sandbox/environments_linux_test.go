package sandbox

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"nbcheck/internal/config"
	"nbcheck/internal/sandbox/confine"
	"nbcheck/internal/testenv"
)

func TestGitWorksInEveryLayout(t *testing.T) {
	base := testenv.Tree(t, map[string]string{"plain/docs/a.txt": "", "plain/private": "", "sha/docs/a.txt": "", "sha/untracked/a.txt": ""})
	setUp := exec.Command("sh", "-ec", `git -C plain init -q; git -C sha init -q --object-format=sha256
for repo in plain sha; do
  git -C $repo config http.extraheader token; git -C $repo add docs; git -C $repo -c user.name=t -c user.email=t@example.org commit -qm first
  git -C $repo worktree add -q ../$repo-tree
done`)
	setUp.Dir = base
	must(t, setUp.Run())
	const git = `git log --format=%s 2>/dev/null || exit 0
touch new && git add new && git diff --cached --name-only --relative
grep -rs token "$(git rev-parse --git-common-dir)"/config; git config http.extraheader; ls ../private 2>/dev/null`
	before := describe(t, base)
	each(t, func(t *testing.T, v variant) {
		for project, want := range map[string]string{
			"plain/docs": "first\nnew", "plain-tree": "first\nnew", "sha": "first\nnew", "sha-tree/docs": "first\nnew", "sha/untracked": "",
		} {
			b := newBench(t, v, Policy{Project: filepath.Join(base, project)})
			b.prints(b.newWorkspace(WorkspaceOptions{}), fmt.Sprintf("import os; os.system(%q) # %s", git, project), want)
		}
	}, namespaces, landlock)
	if describe(t, base) != before {
		t.Error("a repository has changed")
	}
}

func TestInstallsArePrivate(t *testing.T) {
	cache := testenv.Tree(t, map[string]string{"used/lib-1.dist-info/METADATA": "", "used/lib.py": "", "other/secret.py": ""})
	environment := testenv.Tree(t, map[string]string{"pyvenv.cfg": "", "site-packages/old.py": "", "site-packages/lib-1.dist-info/RECORD": ""})
	for _, name := range []string{"lib-1.dist-info/METADATA", "lib.py"} {
		must(t, os.Symlink(filepath.Join(cache, "used", name), filepath.Join(environment, "site-packages", name)))
	}
	before := describe(t, environment)
	each(t, func(t *testing.T, v variant) {
		b := newBench(t, v, Policy{Project: t.TempDir()})
		b.AllowRead(environment, filepath.Join(environment, "site-packages"))
		b.forking()
		enter := fmt.Sprintf("import os; os.chdir(%q + '/site-packages'); open('lib.py')\n", environment)
		const list = "print(*sorted(name for name in os.listdir() if name.endswith('.py')))"
		b.prints(b.newWorkspace(WorkspaceOptions{Installs: true}), enter+"os.remove('old.py'); open('new.py', 'w')\n"+list, "lib.py new.py")
		b.prints(b.newWorkspace(WorkspaceOptions{Installs: true}), enter+list, "lib.py old.py")
		b.prints(b.newWorkspace(WorkspaceOptions{}), readable(cache, "used/lib.py other/secret.py"), "used/lib.py")
	}, namespaces, landlock)
	if describe(t, environment) != before {
		t.Error("the environment has changed")
	}
}

func TestHomeThatLasts(t *testing.T) {
	t.Setenv("HOME", testenv.Tree(t, map[string]string{"R/linux-library/4.5/package": ""}))
	const enter = "import os; assert os.listdir() == ['page.md']; os.chdir(os.path.expanduser('~')); open('R/linux-library/4.5/package')\n"
	each(t, func(t *testing.T, v variant) {
		project := testenv.Tree(t, map[string]string{"page.md": ""})
		policy := Policy{Project: project, Home: filepath.Join(project, "build", "home"), Record: true}
		b := newBench(t, v, policy)
		b.prints(b.newWorkspace(WorkspaceOptions{Network: true}), enter+"os.mkdir('cache'); open('cache/data', 'w').write('rows')", "")
		b = newBench(t, v, policy).forking()
		for range 2 {
			workspace := b.newWorkspace(WorkspaceOptions{})
			b.prints(workspace, enter+"print(open('cache/data').read(), os.listdir('cache')); open('cache/data', 'w'); open('cache/lock', 'w')", "rows ['data']")
			if inputs, _ := workspace.Inputs(); !slices.Contains(inputs, Input{Path: policy.Home + "/cache/data", Use: Read}) {
				t.Error("the download is no input")
			}
		}
		for _, home := range []string{project, filepath.Dir(os.Getenv("HOME"))} {
			if _, err := Open(t.Context(), Policy{Project: project, Home: home}); err == nil || !strings.Contains(err.Error(), "a folder of its own") {
				t.Errorf("--home %s: %v", home, err)
			}
		}
	}, namespaces, landlock)
}

func TestHiddenCacheIsNamed(t *testing.T) {
	t.Setenv("HOME", testenv.Tree(t, map[string]string{".cache/sets/tea.csv": "", ".ipython/history": "", "corpora/a": ""}))
	b := newBench(t, landlock, Policy{Project: t.TempDir()})
	workspace := b.newWorkspace(WorkspaceOptions{})
	b.prints(workspace, "import os; os.chdir(os.getenv('HOME')); os.mkdir('.ipython'); os.makedirs('.cache/sets')", "")
	home, _ := workspace.Folders()
	for text, want := range map[string]string{"Network is unreachable": "list ~/.cache/sets under", "- '" + home + "/corpora'": "list ~/corpora under"} {
		if got := workspace.Explain(text); !strings.Contains(got, want) {
			t.Errorf("%s: %s", text, got)
		}
	}
}

func TestRefusedConnectionsReachNothing(t *testing.T) {
	granted, err := os.MkdirTemp("", "granted") // short, for the sockets
	must(t, err)
	defer os.RemoveAll(granted)
	must(t, os.MkdirAll(granted+"/read/deep", 0o755))
	t.Chdir(granted)
	for _, asked := range []config.Sandbox{
		{Read: []string{granted + "/read", granted + "/s"}},
		{Write: []string{granted + "/read"}},
		{Read: []string{granted + "/read", granted + "/read/deep"}},
		{}, // it is on PYTHONPATH
	} {
		each(t, func(t *testing.T, v variant) {
			if asked.Read == nil && asked.Write == nil {
				t.Setenv("PYTHONPATH", granted+"/read")
			}
			var listeners []net.Listener
			code := fmt.Sprintf("import os, socket\nprint(sorted(os.listdir(%q)))\n", granted+"/read")
			listen := func(network, address, family, target string) {
				listener, err := net.Listen(network, address)
				must(t, err)
				t.Cleanup(func() { listener.Close() })
				listeners = append(listeners, listener)
				code += fmt.Sprintf("assert socket.socket(socket.%s).connect_ex(%s)\n", family, strings.ReplaceAll(target, "PORT", portOf(listener.Addr().String())))
			}
			for _, name := range []string{"s", "read/deep/s"} {
				listen("unix", name, "AF_UNIX", strconv.Quote(granted+"/"+name))
			}
			b := newBench(t, v, Policy{Project: t.TempDir(), Trust: true, Config: asked})
			workspace := b.newWorkspace(WorkspaceOptions{})
			listen("unix", "read/late", "AF_UNIX", strconv.Quote(granted+"/read/late"))
			listen("unix", "@"+granted, "AF_UNIX", "'\\0"+granted+"'")
			listen("tcp4", "127.0.0.1:0", "AF_INET", "('127.0.0.1', PORT)")
			listen("tcp", ":0", "AF_INET6", "('::ffff:127.0.0.1', PORT)")
			b.prints(workspace, code, "['deep', 'late']")
			for _, listener := range listeners {
				must(t, listener.(interface{ SetDeadline(time.Time) error }).SetDeadline(time.Now().Add(10*time.Millisecond)))
				if _, err := listener.Accept(); err == nil {
					t.Errorf("%s was reached", listener.Addr())
				}
			}
		}, namespaces, landlock)
	}
}

func TestAGrantWithinSoftwareOpensNoSocket(t *testing.T) {
	libraries, err := os.MkdirTemp("", "lib") // short, for the socket
	must(t, err)
	defer os.RemoveAll(libraries)
	must(t, os.Mkdir(libraries+"/data", 0o755))
	t.Setenv("LD_LIBRARY_PATH", libraries)
	socket := serve(t, "unix", libraries+"/data/s")
	each(t, func(t *testing.T, v variant) {
		b := newBench(t, v, Policy{Project: t.TempDir(), Trust: true, Config: config.Sandbox{Read: []string{libraries + "/data"}}})
		b.prints(b.newWorkspace(WorkspaceOptions{}), fmt.Sprintf("import errno, socket; print(errno.errorcode[socket.socket(socket.AF_UNIX).connect_ex(%q)])", socket), "ECONNREFUSED")
	}, namespaces, landlock)
}

func TestAWritableFolderWithoutLandlockNamesTheRemedy(t *testing.T) {
	policy := Policy{Project: t.TempDir(), Trust: true, Config: config.Sandbox{Write: []string{t.TempDir()}}}
	if _, err := open(t.Context(), policy, confine.Setup{Backend: confine.Namespaces}); err == nil || !strings.Contains(err.Error(), "--home") {
		t.Errorf("got %v", err)
	}
}

// The tracer passes checked addresses in memory that must stay as it wrote it.
func TestSealedMemoryCannotBeChanged(t *testing.T) {
	b := newBench(t, landlock, Policy{Project: t.TempDir()})
	b.prints(b.newWorkspace(WorkspaceOptions{}), `import ctypes, os
c, start, page = ctypes.CDLL(None), 0x70000000, 4096
c.mmap.restype = c.mremap.restype = ctypes.c_long
own = ctypes.c_long(c.mmap(None, page, 3, 0x22, -1, 0))
print(c.mprotect(start, page, 3), c.munmap(start - page, 2 * page), c.madvise(start, page, 4), c.mmap(start, page, 3, 0x32, -1, 0),
      c.mremap(start, page, 2 * page, 1), c.mremap(own, page, page, 3, start), c.munmap(start - page, page))
try: open("/proc/self/mem", "r+b")
except PermissionError: print("closed")`, "-1 -1 -1 -1 -1 -1 0\nclosed")
}
