package sandbox

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"nbcheck/internal/testenv"
)

func TestDenialsAreExplained(t *testing.T) {
	each(t, func(t *testing.T, v variant) {
		outside := testenv.Tree(t, map[string]string{"table.csv": ""})
		software := testenv.Tree(t, map[string]string{"pyvenv.cfg": ""})
		t.Setenv("HOME", testenv.Tree(t, map[string]string{".aws/credentials": ""}))
		t.Setenv("TEST_TOKEN", "secret")
		b := newBench(t, v, Policy{Project: testenv.Tree(t, map[string]string{"docs/.env": "", "docs/data/a": ""})})
		b.AllowRead(software)
		b.forking()
		only := func(backend variant, want string) string { return map[bool]string{true: want}[v == backend] }
		for _, test := range [][2]string{
			{"open('.env')", "hides files that hold credentials; list docs/.env under `sandbox.read` and pass --trust-config"},
			{"open(os.path.expanduser('~/.aws/credentials'))", "list ~/.aws/credentials under `sandbox.read`"},
			{fmt.Sprintf("open('%s/table.csv')", outside), "list " + outside + "/table.csv under `sandbox.read`"},
			{fmt.Sprintf("os.system('cat %s/table.csv'); 1/0", outside), "list " + outside + "/table.csv under `sandbox.read`"},
			{fmt.Sprintf("open('%s/new', 'w')", outside), "list " + outside + " under `sandbox.write`"},
			{fmt.Sprintf("os.mkdir('%s/lib')", software), "list " + software + " under `sandbox.write`"},
			{"os.environ['TEST_TOKEN']", "pass --env TEST_TOKEN"},
			{"socket.create_connection(('127.0.0.1', " + portOf(serve(t, "tcp", "127.0.0.1:0")) + "))", "`address` under `requires`"},
			{"raise OSError(101, os.strerror(101))", "mark the document `network` and pass --run-network"},
			{"os.rename('data', 'moved'); 1/0", only(namespaces, "unverified: the sandbox cannot rename")},
			{"import ctypes; ctypes.CDLL(None).ptrace(2, os.getpid(), 0, 0); 1/0", only(landlock, "unverified: the sandbox traces code here")},
			{"import ctypes; ctypes.CDLL(None).shmget(0, 0, 0); 1/0", only(landlock, "unverified: the sandbox cannot give it System V IPC")},
			{"open('/proc/net/tcp'); 1/0", only(landlock, "unverified: the sandbox cannot list its sockets")},
			{"socket.create_server(('127.0.0.2', 0)); 1/0", only(landlock, "unverified: the sandbox cannot tell 127.0.0.2")},
			{"open('/proc/self/clear_refs', 'w')", "unverified: the sandbox lets nothing in /proc"},
			// The document's own faults.
			{"raise PermissionError(13, 'Permission denied', '/tmp/never-opened')", ""},
			{"raise OSError(99, os.strerror(99))", ""},
			{"raise ValueError('protocol not supported: gopher')", ""},
			{"raise OSError(18, os.strerror(18), '/mnt/disk/a', None, 'a')", ""},
			{"open('missing.csv')", ""},
			{"os.system('cp -a data copy; sed -i s/a/b/ data/a'); 1/0", ""},
			{"open('/no/such/folder/file')", ""},
			{"open(os.path.expanduser('~/missing'))", ""},
			{"open('/tmp/missing-' + os.urandom(8).hex())", ""},
			{"os.environ['NEVER_SET']", ""},
			{"os.system('/bin/sh -c nonesuch'); 1/0", ""},
			{"os.execv('data/a', ['a'])", ""},
			{"raise PermissionError(13, 'Permission denied', 'data/a')", ""},
		} {
			workspace := b.newWorkspace(WorkspaceOptions{Name: "docs/page.md"})
			output, exit := b.run(workspace, "import os, socket\n"+test[0])
			reason := workspace.Explain(workspace.Outside(output))
			unsupported := workspace.Unsupported(time.Time{}, true, []string{output[strings.LastIndexByte(output, '\n')+1:]})
			unverified := unsupported != ""
			if unverified {
				reason = "unverified: " + unsupported
			}
			must(t, workspace.Close())
			want := test[1]
			if exit.Code != 1 || !strings.Contains(reason, want) || want == "" && reason != "" || unverified != strings.HasPrefix(want, "unverified") {
				t.Errorf("%s\n%s\nexplained: %s\nwant: %s", test[0], output, reason, want)
			}
		}
	}, namespaces, landlock)
}

func TestServerOnLoopback(t *testing.T) {
	b := newBench(t, namespaces, Policy{Project: t.TempDir()}).forking()
	const code = `import socket
server = socket.create_server(("127.0.0.1", 8000))
socket.create_connection(("localhost", 8000)).send(b"own")
print(server.accept()[0].recv(3).decode())
`
	b.begin(b.newWorkspace(WorkspaceOptions{}), code+"import time; time.sleep(600)")
	b.prints(b.newWorkspace(WorkspaceOptions{}), code, "own") // the port is taken only in the other workspace
}
