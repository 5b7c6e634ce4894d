package sandbox

import (
	"net"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	"nbcheck/internal/sandbox/confine"
)

const relayRole = "--sandbox-relay"

// HasLoopback reports whether code can start servers of its own on loopback.
func (w *Workspace) HasLoopback() bool {
	return w.box.setup.Backend != confine.Seatbelt || w.options.Network
}

// Relay lets nbcheck reach servers on the workspace's own loopback. A process in the workspace makes a
// Unix socket in the Exchange folder for each, by the name under which its port is given.
func (w *Workspace) Relay(ports map[string]int) (*Process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	command := Command{Path: self, Args: []string{relayRole}, Dir: w.part(confine.Exchange)}
	for name, port := range ports {
		command.Args = append(command.Args, name, strconv.Itoa(port))
	}
	return w.Start(command)
}

func runRelayIfAsked() {
	if len(os.Args) < 2 || os.Args[1] != relayRole {
		return
	}
	var relays sync.WaitGroup
	for pair := range slices.Chunk(os.Args[2:], 2) {
		relays.Go(func() {
			dial := func() (net.Conn, error) { return net.Dial("tcp4", "127.0.0.1:"+pair[1]) }
			for { // the socket appears when the server does, as the server's own would
				if first, err := dial(); err == nil {
					first.Close()
					break
				}
				time.Sleep(10 * time.Millisecond)
			}
			if listener, err := net.Listen("unix", pair[0]); err == nil {
				confine.Relay(listener, dial)
			}
		})
	}
	relays.Wait()
	os.Exit(1)
}
