package confine

import (
	"io"
	"net"
	"sync"
)

// Relay joins each connection that a listener accepts to a new one, until the listener is closed.
func Relay(listener net.Listener, dial func() (net.Conn, error)) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer client.Close()
			server, err := dial()
			if err != nil {
				return
			}
			defer server.Close()
			var both sync.WaitGroup
			for _, ends := range [][2]net.Conn{{client, server}, {server, client}} {
				both.Go(func() {
					_, _ = io.Copy(ends[0], ends[1]) // either side sees an error as the end
					_ = ends[0].(interface{ CloseWrite() error }).CloseWrite()
				})
			}
			both.Wait()
		}()
	}
}
