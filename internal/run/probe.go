package run

import (
	"context"
	"fmt"
	"net"
	"slices"
	"time"

	"nbcheck/internal/config"
	"nbcheck/internal/sandbox"
)

const probeTimeout = 30 * time.Second

// lacksService says why an address cannot be used. A pull request can edit the address, so enabling a
// service by name opens only this machine.
func (r *Runner) lacksService(ctx context.Context, name, address string) string {
	host, _, _ := net.SplitHostPort(address)
	switch local := host == "localhost" || net.ParseIP(host).IsLoopback(); {
	case !slices.Contains(r.options.Selection.enabled, name):
		return fmt.Sprintf("the service is reached only under --run-%s or --require %[1]s", name)
	case !local && !r.options.Policy.Trust:
		return fmt.Sprintf("%s is another machine, which is opened only under --trust-config", address)
	}
	connection, err := (&net.Dialer{Timeout: probeTimeout}).DialContext(ctx, "tcp", address)
	if err != nil {
		return "nothing answers at " + address
	}
	_ = connection.Close() // nothing was sent
	return ""
}

func (r *Runner) probe(ctx context.Context, declared config.Requirement) string {
	var options sandbox.WorkspaceOptions
	if declared.Address != "" {
		options.Services = []string{declared.Address}
	}
	if err := r.runConfined(ctx, options, "sh", "-c", declared.Probe); err != nil {
		if declared.Address == "" && !r.options.Policy.Disabled {
			err = fmt.Errorf("%w (it can reach a service only if `address` is set)", err)
		}
		return fmt.Sprintf("its probe `%s` failed: %v", declared.Probe, err)
	}
	return ""
}

// runConfined runs a command in a workspace of its own.
func (r *Runner) runConfined(ctx context.Context, options sandbox.WorkspaceOptions, program string, args ...string) error {
	workspace, err := r.options.Shared.Box.Workspace(options)
	if err != nil {
		return err
	}
	defer func() { _ = workspace.Close() }() // the sandbox's Close removes what this leaves
	_, err = workspace.Run(ctx, probeTimeout, sandbox.Command{Path: program, Args: args})
	return err
}
