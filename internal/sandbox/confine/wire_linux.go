package confine

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// mostFiles is how many descriptors one call can carry.
const mostFiles = 32

// request opens a call from nbcheck to the supervisor. The call lasts as long as what it made.
type request struct {
	Setup     *Setup   `json:",omitempty"`
	View      *View    `json:",omitempty"`
	Program   *Program `json:",omitempty"`
	Workspace int      // the program's
}

// command is a later message in a task's call.
type command struct {
	Signal syscall.Signal
	Kill   bool
}

// reply answers a request. A task's call has a second one, with its Exit, and so has a
// workspace's, once it is closed.
type reply struct {
	Error    string
	ID       int
	Exit     Exit
	Reusable bool
}

// conversation is one call, in lines of JSON, on a socket of its own. The other end of that socket
// travels over a control socket, with any descriptors that the conversation is about.
type conversation struct {
	*net.UnixConn
	in *json.Decoder
}

func socketPair(kind int) (ours *net.UnixConn, theirs *os.File, err error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, kind|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	ours, err = unixConn(os.NewFile(uintptr(ends[0]), "socket"))
	theirs, unmoved := outOfTheWay(ends[1])
	return ours, theirs, cmp.Or(err, unmoved)
}

func unixConn(file *os.File) (*net.UnixConn, error) {
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	return conn.(*net.UnixConn), nil
}

// dial starts a call with its first message.
func dial(control *net.UnixConn, message any, files []*os.File) (*conversation, error) {
	conn, theirs, err := socketPair(unix.SOCK_STREAM)
	if err != nil {
		return nil, err
	}
	descriptors := []int{int(theirs.Fd())}
	for _, file := range files {
		descriptors = append(descriptors, int(file.Fd()))
	}
	_, _, err = control.WriteMsgUnix([]byte{0}, unix.UnixRights(descriptors...), nil)
	runtime.KeepAlive(files)
	theirs.Close()
	c := &conversation{conn, json.NewDecoder(conn)}
	if err := cmp.Or(err, c.send(message)); err != nil {
		conn.Close()
		return nil, err
	}
	return c, nil
}

// accept waits for the next call.
func accept(control *net.UnixConn) (*conversation, []*os.File, error) {
	ancillary := make([]byte, unix.CmsgSpace(4*mostFiles))
	_, length, _, _, err := control.ReadMsgUnix(make([]byte, 1), ancillary)
	if err != nil {
		return nil, nil, err
	}
	messages, err := unix.ParseSocketControlMessage(ancillary[:length])
	if len(messages) == 0 {
		return nil, nil, cmp.Or(err, io.EOF)
	}
	descriptors, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return nil, nil, err
	}
	files := make([]*os.File, len(descriptors))
	for i, descriptor := range descriptors {
		if files[i], err = outOfTheWay(descriptor); err != nil {
			return nil, nil, err
		}
	}
	conn, err := unixConn(files[0])
	return &conversation{conn, json.NewDecoder(conn)}, files[1:], err
}

// outOfTheWay renumbers a descriptor, so that a child does not overwrite it with its own 0, 1, 2...
func outOfTheWay(descriptor int) (*os.File, error) {
	defer unix.Close(descriptor)
	moved, err := unix.FcntlInt(uintptr(descriptor), unix.F_DUPFD_CLOEXEC, mostFiles)
	return os.NewFile(uintptr(moved), "descriptor"), err
}

func (c *conversation) send(message any) error { return json.NewEncoder(c).Encode(message) }

func (c *conversation) answer(id int, err error) {
	r := reply{ID: id}
	if err != nil {
		r.Error = err.Error()
	}
	_ = c.send(r) // if nbcheck is gone, the control socket says so
}

var errSupervisorGone = errors.New("the sandbox's supervisor has ended")
