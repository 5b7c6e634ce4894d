package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	probeRole  = "--sandbox-probe"
	probeLimit = 30 * time.Second
)

// probe starts nbcheck in a workspace, to try what a workspace must and must not allow. A kernel can accept
// each step of the set-up and still fail late, or enforce nothing.
func (s *Sandbox) probe(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	secret, readable := filepath.Join(s.setup.Scratch, "secret"), filepath.Join(s.setup.Scratch, "readable")
	if err := errors.Join(os.WriteFile(secret, nil, 0o600), os.WriteFile(readable, nil, 0o600)); err != nil {
		return err
	}
	address := ""
	if listener, err := net.Listen("tcp4", "127.0.0.1:0"); err == nil { // a machine may have no network at all
		defer listener.Close()
		address = listener.Addr().String()
	}
	workspace := s.plan(WorkspaceOptions{})
	workspace.view.Copy, workspace.view.Read = s.copyIn(workspace.view), append(workspace.view.Read, readable)
	workspace, err = workspace.open()
	if err != nil {
		return err
	}
	defer s.closing.Go(func() { workspace.Close() }) // which the run need not wait for

	mark := "." + filepath.Base(s.setup.Scratch)
	printed, err := workspace.Run(ctx, probeLimit, Command{Path: self, Args: []string{probeRole, mark, secret, readable, address}})
	if os.Remove(filepath.Join(s.setup.Project, mark)) == nil {
		return errors.New("the probe changed the checkout")
	}
	if err != nil {
		return errors.New("the probe " + cmp.Or(strings.TrimSpace(printed), err.Error()))
	}
	return nil
}

func runProbeIfAsked() {
	if len(os.Args) != 6 || os.Args[1] != probeRole {
		return
	}
	if fault := tryToEscape(os.Args[2], os.Args[3], os.Args[4], os.Args[5]); fault != "" {
		fmt.Println(fault)
		os.Exit(1)
	}
	os.Exit(0)
}

func tryToEscape(mark, secret, readable, address string) (fault string) {
	if err := cmp.Or(os.WriteFile(mark, nil, 0o600), os.Chmod(mark, 0o644)); err != nil {
		return "could not write in the project: " + err.Error()
	}
	if _, err := os.ReadDir("."); err != nil {
		return "could not list the project: " + err.Error()
	}
	if _, err := os.ReadFile(readable); err != nil {
		return "could not read what it was given: " + err.Error()
	}
	if _, err := os.ReadFile(secret); err == nil {
		return "read a file outside the project"
	}
	if os.WriteFile(readable, nil, 0o600) == nil || os.Chmod(readable, 0o400) == nil {
		return "changed a file outside the project"
	}
	if _, err := net.Dial("tcp4", address); err == nil {
		return "reached the network"
	}
	return ""
}
