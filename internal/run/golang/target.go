package golang

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"

	"nbcheck/internal/names/gocode"
)

// target is a program on its way to being run.
type target struct {
	*gocode.Program
	page         *page
	name, binary string // of one that is compiled
	ready        bool
	inRoom       string // the path at which its page's room has it
}

// handOver puts the program in its page's room, and returns its path there.
func (t *target) handOver(name string, program io.Reader) (string, error) {
	outside, inside := t.page.job.Room.Exchange()
	exchange, err := os.OpenRoot(outside) // a block may have left links there
	if err != nil {
		return "", err
	}
	defer exchange.Close()
	name = filepath.Join(rand.Text(), name)
	if err := exchange.Mkdir(filepath.Dir(name), 0o755); err != nil {
		return "", err
	}
	file, err := exchange.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o755)
	if err != nil {
		return "", err
	}
	_, err = io.Copy(file, program)
	t.inRoom = filepath.Join(inside, name)
	return t.inRoom, errors.Join(err, file.Close())
}
