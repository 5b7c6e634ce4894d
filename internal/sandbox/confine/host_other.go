//go:build !linux && !darwin

package confine

import "os"

// Backends lists the ways to confine on this system, which has none.
func Backends() []Backend { return nil }

// RunChildIfAsked does nothing, as this system has no supervisor.
func RunChildIfAsked() {}

// host starts processes unconfined.
type host struct{}

func newHost(Setup) (*host, error) { return &host{}, nil }

func (*host) close() {}

func (*host) makeFolders(*View) error { return nil }

func (*host) start(_ *View, program Program) (*os.Process, error) {
	return os.StartProcess(program.Path, program.Args, &os.ProcAttr{Dir: program.Dir, Env: program.Env, Files: program.Files})
}

func (*host) kill(process *os.Process) { _ = process.Kill() }
