package engine

// Code can print without end, so what a block and its document keep is bounded. What is cut still
// goes into a checksum, so that a snapshot notices when it changes.

import (
	"fmt"
	"hash/crc32"
	"io"
	"strings"
	"sync"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
)

// Limits on the output that is kept.
const (
	BlockOutputLimit    = 32 << 20
	streamLimit         = 8 << 20 // text is cut sooner: it grows by doubling, and nobody reads so much
	documentOutputLimit = 64 << 20
	assuredOutput       = 256 << 10 // a block keeps this much even when its document is over the limit
	keptTail            = 4 << 10   // of what is cut, the end is kept: errors are printed last
)

// Collector gathers one block's outputs, joins the chunks of a stream, and cuts what is over the
// limit. It is safe for concurrent use.
type Collector struct {
	job   *Job
	block *notebook.Block

	mu      sync.Mutex
	outputs []*outcome.Output
	open    *strings.Builder // the text of the last output, while that is a stream
	size    int
	printed int // the part of size that is text

	unshown []byte // the start of a line, under --show-output

	cutBytes int64
	cutSum   uint32 // so that a snapshot notices a change in what was cut
	cutTail  []byte
}

// Collect starts gathering a block's outputs.
func (j *Job) Collect(block *notebook.Block) *Collector { return &Collector{job: j, block: block} }

// Add appends an output. It returns the stored one, for later display updates, or nil if it was cut.
func (c *Collector) Add(output outcome.Output) *outcome.Output {
	if output.Type == outcome.Stream {
		c.write(output.Name, []byte(output.Text))
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.echoDisplay(output)
	if !c.admit(output, 0) {
		return nil
	}
	c.outputs, c.open = append(c.outputs, &output), nil
	return &output
}

// Update gives a stored output another's data and metadata, unless those are cut.
func (c *Collector) Update(stored *outcome.Output, update outcome.Output) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.admit(update, sizeOf(*stored)) {
		stored.Data, stored.Metadata = update.Data, update.Metadata
	}
}

// admit counts an output, which replaces so many bytes, as kept or as cut.
func (c *Collector) admit(output outcome.Output, replaced int) bool {
	size := sizeOf(output)
	if size-replaced <= c.room() {
		c.keep(size - replaced)
		return true
	}
	c.cutBytes += int64(size)
	for _, value := range output.Data {
		c.cutSum += crc32.ChecksumIEEE(value)
	}
	return false
}

func sizeOf(output outcome.Output) int {
	size := len(output.Metadata) + len(output.ErrorValue) + outputOverhead
	for _, frame := range output.Traceback {
		size += len(frame)
	}
	for _, value := range output.Data {
		size += len(value)
	}
	return size
}

// outputOverhead charges for an output's own memory, so that millions of tiny ones are cut too.
const outputOverhead = 256

// Stream returns a writer to standard output or standard error.
func (c *Collector) Stream(name string) io.Writer { return streamWriter{c, name} }

type streamWriter struct {
	collector *Collector
	name      string
}

func (w streamWriter) Write(text []byte) (int, error) {
	w.collector.write(w.name, text)
	return len(text), nil
}

func (c *Collector) write(name string, text []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.echo(text)
	if fits := text[:min(len(text), c.room(), max(streamLimit-c.printed, 0))]; len(fits) > 0 {
		if c.open == nil || c.outputs[len(c.outputs)-1].Name != name {
			c.outputs, c.open = append(c.outputs, &outcome.Output{Type: outcome.Stream, Name: name}), &strings.Builder{}
			c.keep(outputOverhead)
		}
		c.open.Grow(len(fits)) // doubles, where append's small steps would leave more garbage
		c.open.Write(fits)
		c.outputs[len(c.outputs)-1].Text = c.open.String()
		c.keep(len(fits))
		c.printed += len(fits)
		text = text[len(fits):]
	}
	c.cutBytes += int64(len(text))
	c.cutSum = crc32.Update(c.cutSum, crc32.IEEETable, text)
	c.cutTail = append(c.cutTail, text[max(len(text)-keptTail, 0):]...)
	c.cutTail = c.cutTail[max(len(c.cutTail)-keptTail, 0):]
}

// Clear drops what was gathered, as clear_output does.
func (c *Collector) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.keep(-c.size)
	c.outputs, c.open, c.printed, c.cutBytes, c.cutSum, c.cutTail = nil, nil, 0, 0, 0, nil
}

// Outputs returns what was gathered so far. If any was cut, it ends by saying how much.
func (c *Collector) Outputs() []outcome.Output {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.echoRest()
	outputs := make([]outcome.Output, len(c.outputs))
	for i, output := range c.outputs {
		outputs[i] = *output
		outputs[i].Text = strings.ToValidUTF8(output.Text, "\uFFFD")
	}
	if c.cutBytes == 0 {
		return outputs
	}
	c.job.Note("the output of %s was cut: %d bytes were kept and %d dropped", Place(c.block), c.size, c.cutBytes)
	notice := fmt.Sprintf("\n[nbcheck cut %d bytes of output, with checksum %08x]\n%s", c.cutBytes, c.cutSum, c.cutTail)
	return append(outputs, outcome.Output{Type: outcome.Stream, Name: outcome.Stdout, Text: strings.ToValidUTF8(notice, "")})
}

func (c *Collector) room() int {
	if c.cutBytes > 0 {
		return 0
	}
	left := min(BlockOutputLimit-c.size, documentOutputLimit-int(c.job.ledger.kept.Load()))
	return max(left, assuredOutput-c.size, 0)
}

func (c *Collector) keep(size int) {
	c.size += size
	c.job.ledger.kept.Add(int64(size))
}
