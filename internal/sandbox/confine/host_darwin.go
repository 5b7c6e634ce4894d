package confine

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

const janitorRole = "--sandbox-janitor"

// Backends lists the ways to confine on this system.
func Backends() []Backend { return []Backend{Seatbelt} }

// RunChildIfAsked never returns in the janitor: a process that is told of each process group's start
// (its id) and end (the id's negative), and cleans up once nbcheck is gone.
func RunChildIfAsked() {
	if len(os.Args) != 3 || os.Args[1] != janitorRole {
		return
	}
	groups := map[int]bool{}
	for {
		var group int
		if _, err := fmt.Scan(&group); err != nil {
			break
		}
		groups[group] = true
		delete(groups, -group)
	}
	for group := range groups {
		if group > 0 {
			_ = syscall.Kill(-group, syscall.SIGKILL)
		}
	}
	if RemoveTree(os.Args[2]) != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

// host starts each task as a process group, under sandbox-exec.
type host struct {
	Setup
	janitor *exec.Cmd
	news    io.WriteCloser
}

func newHost(setup Setup) (*host, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	h := &host{Setup: setup, janitor: exec.Command(self, janitorRole, setup.Scratch)}
	h.janitor.Env, h.janitor.SysProcAttr = []string{}, &syscall.SysProcAttr{Setsid: true}
	if h.news, err = h.janitor.StdinPipe(); err != nil {
		return nil, err
	}
	return h, h.janitor.Start()
}

func (h *host) close() {
	h.news.Close()
	_ = h.janitor.Wait() // the sandbox reports a scratch folder that is left
}

func (h *host) makeFolders(view *View) error {
	if view.Copy == "" {
		return nil
	}
	if view.Home != "" && !view.Network {
		if err := h.clone(view.Home, view.Outside(Home)); err != nil {
			return err
		}
	}
	return h.clone(h.Project, view.Copy)
}

// clone copies a folder without its hidden files. A clone shares the original's data. What cannot
// be cloned, or is installed software, becomes a link, through which nothing can be written.
func (h *host) clone(from, to string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(to, 0o755); err != nil {
		return err
	}
	for _, entry := range entries {
		source, target := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		switch existing, _ := os.Lstat(target); { // a home has its links already
		case h.Substitutes[source] != "":
			err = os.WriteFile(target, []byte(h.Substitutes[source]), 0o644)
		case slices.Contains(h.Hidden, source), existing != nil && (!existing.IsDir() || !entry.IsDir()):
		case existing != nil, slices.ContainsFunc(h.Hidden, func(secret string) bool { return Within(secret, source) }):
			err = h.clone(source, target)
		case slices.Contains([]string{".venv", "venv", ".pixi", "node_modules"}, entry.Name()) || filepath.Base(from) == ".git" && entry.IsDir(),
			unix.Clonefile(source, target, unix.CLONE_NOFOLLOW) != nil:
			err = os.Symlink(source, target)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (h *host) start(view *View, program Program) (*os.Process, error) {
	path, args := program.Path, program.Args
	if h.Backend == Seatbelt {
		const blockSize = 512
		path = "/usr/bin/sandbox-exec"
		limit := fmt.Sprintf(`ulimit -c 0; ulimit -f %d; exec "$@"`, max(h.Limits.FileSize/blockSize, 1))
		args = slices.Concat([]string{path}, SeatbeltArgs(h.Setup, view), []string{"/bin/sh", "-c", limit, "sh", program.Path}, args[1:])
	}
	process, err := os.StartProcess(path, args, &os.ProcAttr{
		Dir: program.Dir, Env: program.Env, Files: program.Files, Sys: &syscall.SysProcAttr{Setsid: true},
	})
	if err == nil {
		fmt.Fprintln(h.news, process.Pid)
	}
	return process, err
}

func (h *host) kill(process *os.Process) {
	_ = syscall.Kill(-process.Pid, syscall.SIGKILL)
	fmt.Fprintln(h.news, -process.Pid)
}
