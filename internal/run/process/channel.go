package process

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"io"
	"os"

	"nbcheck/internal/run/engine"
)

// Requests go to descriptor 3, each after its length. Messages come from descriptor 4, where
// threads and forks write at once and a signal can cut any of them short. So a message is sent in
// chunks that a pipe keeps whole, each with a header: the process, the message's serial number, and
// the chunk's length, whose top bit says that more follows.
const (
	headerSize = 10
	moreChunks = 0x8000
)

// MessageLimit bounds one message. No larger output would be kept anyway.
const MessageLimit = engine.BlockOutputLimit

// Message is one JSON message from a child.
type Message struct {
	JSON    []byte
	Dropped int // the size of a message over MessageLimit, which has no JSON
}

// channel is nbcheck's end of the two pipes.
type channel struct {
	requests, messages *os.File
	sent               chan struct{} // closed once the latest request is written
}

// newChannel also returns the child's ends, for descriptors 3 and 4.
func newChannel() (*channel, []*os.File, error) {
	childRequests, requests, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	messages, childMessages, err := os.Pipe()
	if err != nil {
		closeAll(childRequests, requests)
		return nil, nil, err
	}
	c := &channel{requests: requests, messages: messages, sent: make(chan struct{})}
	close(c.sent)
	return c, []*os.File{childRequests, childMessages}, nil
}

// send queues a request. It never waits, as the child may be waiting for its output to be read.
func (c *channel) send(request any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	earlier, done := c.sent, make(chan struct{})
	c.sent = done
	go func() {
		defer close(done)
		<-earlier
		// A failure means that the child is gone, which its exit reports.
		_, _ = c.requests.Write(append(binary.LittleEndian.AppendUint32(nil, uint32(len(body))), body...))
	}()
	return nil
}

// readMessages delivers messages until the pipe ends or deliver returns false.
func readMessages(pipe io.Reader, deliver func(Message) bool) {
	reader := bufio.NewReaderSize(pipe, 64<<10)
	partial := map[uint64]Message{}
	held := 0 // bytes in partial
	chunk := make([]byte, moreChunks)
	for {
		if _, err := io.ReadFull(reader, chunk[:headerSize]); err != nil {
			return
		}
		id, word := binary.LittleEndian.Uint64(chunk), binary.LittleEndian.Uint16(chunk[8:])
		size := int(word &^ moreChunks)
		if _, err := io.ReadFull(reader, chunk[:size]); err != nil {
			return
		}
		message := partial[id]
		held -= len(message.JSON)
		if total := message.Dropped + len(message.JSON) + size; message.Dropped > 0 || held+total > MessageLimit {
			message = Message{Dropped: total}
		} else {
			if total > cap(message.JSON) { // doubles, where append's small steps would leave more garbage
				message.JSON = append(make([]byte, 0, max(total, 2*len(message.JSON))), message.JSON...)
			}
			message.JSON = append(message.JSON, chunk[:size]...)
		}
		if word&moreChunks != 0 {
			partial[id] = message
			held += len(message.JSON)
			continue
		}
		delete(partial, id)
		if !deliver(message) {
			return
		}
	}
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		file.Close()
	}
}
