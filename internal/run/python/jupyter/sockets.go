package jupyter

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-zeromq/zmq4"

	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/process"
	"nbcheck/internal/sandbox"
)

// nbcheck reaches a kernel by Unix sockets, whose paths end in these numbers. ipykernel makes them
// itself, with the ipc transport. Other kernels may know only tcp, so a relay makes theirs.
const (
	shellPort = iota + 1
	iopubPort
	stdinPort
	controlPort
	heartbeatPort
)

const (
	delimiter      = "<IDS|MSG>"
	longestAddress = 100 // a socket's path has 104 bytes on macOS, for this, the port and a NUL
)

// sockets is the client's side of the Jupyter wire protocol.
type sockets struct {
	file string // the connection file, as the kernel sees it
	base string // of the sockets' paths, as nbcheck sees them
	key  []byte
	tcp  *sandbox.Process // the relay, if there is one

	shell, control, iopub, stdin zmq4.Socket
	life                         context.Context
	cancel                       context.CancelFunc
}

// newSockets writes a connection file for a job's kernel.
func newSockets(job *engine.Job, tcp bool) (*sockets, error) {
	outside, inside := job.Workspace.Exchange()
	name := "k" + rand.Text()[:6] // a group's kernels share the workspace
	s := &sockets{file: filepath.Join(inside, name+".json"), base: filepath.Join(outside, name), key: []byte(rand.Text())}
	s.life, s.cancel = context.WithCancel(context.Background())
	address := filepath.Join(inside, name)
	if relative, err := filepath.Rel(job.Workspace.Inside(job.Dir()), address); len(address) > longestAddress && err == nil {
		address = relative
	}
	transport, ports := "ipc", []int{shellPort, iopubPort, stdinPort, controlPort, heartbeatPort}
	if tcp {
		free, err := freePorts(len(ports))
		if err != nil {
			return nil, err
		}
		relayed := map[string]int{}
		for i, port := range ports {
			relayed[fmt.Sprintf("%s-%d", name, port)] = free[i]
		}
		if s.tcp, err = job.Workspace.Relay(relayed); err != nil {
			return nil, err
		}
		transport, address, ports = "tcp", "127.0.0.1", free
	}
	connection, _ := json.Marshal(object{
		"transport": transport, "ip": address, "key": string(s.key), "signature_scheme": "hmac-sha256",
		"shell_port": ports[0], "iopub_port": ports[1], "stdin_port": ports[2], "control_port": ports[3], "hb_port": ports[4],
	})
	return s, os.WriteFile(s.base+".json", connection, 0o600)
}

// freePorts finds them as Jupyter does, since a kernel may share this machine's network.
func freePorts(count int) (ports []int, err error) {
	for range count {
		listener, err := net.Listen("tcp4", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports, nil
}

// connect dials the kernel's sockets as they appear, and delivers what arrives on them.
func (s *sockets) connect(ctx context.Context, child *process.Child) error {
	options := []zmq4.Option{
		zmq4.WithID(zmq4.SocketIdentity("nbcheck")), // a kernel asks for input by the shell's identity
		zmq4.WithLogger(log.New(io.Discard, "", 0)), zmq4.WithDialerRetry(10 * time.Millisecond),
	}
	s.shell, s.control = zmq4.NewDealer(s.life, options...), zmq4.NewDealer(s.life, options...)
	s.iopub, s.stdin = zmq4.NewSub(s.life, options...), zmq4.NewDealer(s.life, options...)
	go func() {
		if s.dial(s.stdin, stdinPort) == nil { // not waited for: a kernel that never asks may lack it
			s.relay(s.stdin, child)
		}
	}()
	dialled := make(chan error, 1)
	go func() {
		dialled <- errors.Join(s.dial(s.shell, shellPort), s.dial(s.control, controlPort), s.dial(s.iopub, iopubPort))
	}()
	select {
	case err := <-dialled:
		if err != nil {
			return err
		}
	case <-child.Exited():
		return errors.New("the kernel has exited")
	case <-ctx.Done():
		return ctx.Err()
	}
	go s.relay(s.shell, child)
	go s.relay(s.iopub, child)
	return s.iopub.SetOption(zmq4.OptionSubscribe, "")
}

func (s *sockets) dial(socket zmq4.Socket, port int) error {
	for pause := time.Millisecond; s.life.Err() == nil; pause = min(pause+time.Millisecond/10, 50*time.Millisecond) {
		// Jupyter puts a dash before the port; many kernels put the colon that tcp has.
		for _, format := range []string{"%s-%d", "%s:%d"} {
			if address, release, ok := endpoint(fmt.Sprintf(format, s.base, port)); ok {
				defer release()
				return socket.Dial(address)
			}
		}
		time.Sleep(pause)
	}
	return s.life.Err()
}

func (s *sockets) relay(socket zmq4.Socket, child *process.Child) {
	for {
		received, err := socket.Recv()
		if err != nil {
			return
		}
		if message, ok := s.decode(received.Frames); ok && !child.Deliver(message) {
			return
		}
	}
}

// decode ignores what is not a signed message, as Jupyter does.
func (s *sockets) decode(frames [][]byte) (process.Message, bool) {
	start := slices.IndexFunc(frames, func(frame []byte) bool { return string(frame) == delimiter })
	if start < 0 || len(frames) < start+6 {
		return process.Message{}, false
	}
	signature, parts, buffers := frames[start+1], frames[start+2:start+6], frames[start+6:]
	size := 0
	for _, frame := range frames {
		size += len(frame)
	}
	if size > process.MessageLimit {
		return process.Message{Dropped: size}, true
	}
	encoded, _ := json.Marshal(buffers)
	text := fmt.Appendf(nil, `{"header":%s,"parent_header":%s,"buffers":%s,"content":%s}`, parts[0], parts[1], encoded, parts[3])
	return process.Message{JSON: text}, hmac.Equal(bytes.ToLower(signature), s.sign(parts))
}

func (s *sockets) send(socket zmq4.Socket, r request) error {
	parts := make([][]byte, 4)
	for i, part := range []any{r.Header, object{}, r.Metadata, r.Content} {
		var err error
		if parts[i], err = json.Marshal(part); err != nil {
			return err
		}
	}
	// A failure means that the kernel is gone, which its exit reports.
	_ = socket.SendMulti(zmq4.NewMsgFrom(append([][]byte{[]byte(delimiter), s.sign(parts)}, parts...)...))
	return nil
}

func (s *sockets) sign(parts [][]byte) []byte {
	mac := hmac.New(sha256.New, s.key)
	for _, part := range parts {
		mac.Write(part)
	}
	return hex.AppendEncode(nil, mac.Sum(nil))
}

func (s *sockets) close() {
	s.cancel()
	if s.tcp != nil {
		s.tcp.Kill()
	}
	for _, socket := range []zmq4.Socket{s.shell, s.control, s.iopub, s.stdin} {
		if socket != nil {
			socket.Close()
		}
	}
}
