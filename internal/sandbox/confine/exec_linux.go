package confine

import (
	"debug/elf"
	"encoding/binary"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// The kernel opens a script's interpreter and a program's loader without a system call, so the
// tracer looks them up itself.

// interpreter is what a #! line names.
type interpreter struct {
	*node
	args []string // its path as written, and the rest of the line if there is any
}

// interpreters returns the chain that executing a file starts, and records all that it reads.
func (c *call) interpreters(program *node) (chain []interpreter, err error) {
	const longestChain = 4
	for len(chain) <= longestChain && program.kind == unix.S_IFREG {
		args, isScript := startOf(program.real, c.Record)
		if len(args) == 0 {
			break
		}
		if program, err = c.find(unix.AT_FDCWD, args[0], true); err != nil {
			return nil, err
		}
		c.record(program, Read)
		if !isScript {
			break
		}
		chain = append(chain, interpreter{program, args})
	}
	return chain, nil
}

// startOf returns a script's interpreter with its argument or, if asked to, a program's loader.
func startOf(path string, withLoader bool) (args []string, isScript bool) {
	const longestLine = 256
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil, false // the kernel decides
	}
	defer file.Close()
	start := make([]byte, longestLine)
	_, _ = file.ReadAt(start, 0) // a shorter file ends in NULs
	if line, found := strings.CutPrefix(unix.ByteSliceToString(start), "#!"); found {
		line, _, _ = strings.Cut(line, "\n")
		line = strings.Trim(line, " \t")
		if space := strings.IndexAny(line, " \t"); space > 0 {
			return []string{line[:space], strings.TrimLeft(line[space:], " \t")}, true
		}
		return slices.DeleteFunc([]string{line}, func(name string) bool { return name == "" }), true
	}
	if withLoader {
		return loaderOf(file), false
	}
	return nil, false
}

func loaderOf(file *os.File) []string {
	program, err := elf.NewFile(file)
	if err != nil {
		return nil
	}
	for _, segment := range program.Progs {
		if segment.Type == elf.PT_INTERP {
			path, _ := io.ReadAll(io.LimitReader(segment.Open(), unix.PathMax))
			return []string{unix.ByteSliceToString(path)}
		}
	}
	return nil
}

// execute starts a script's interpreter itself where the kernel would miss it, or would tell it the
// script's real path.
func (c *call) execute(program operand, argsArg int, chain []interpreter) error {
	if len(chain) == 0 || program.direct && !slices.ContainsFunc(chain, func(i interpreter) bool { return !i.direct }) {
		return c.passExisting(program)
	}
	last := chain[len(chain)-1]
	if err := unix.Access(program.real, unix.X_OK); err != nil {
		return err
	}
	if last.kind == 0 {
		return unix.ENOENT
	}
	args := []string{program.written}
	if program.arg.folder != none {
		args[0] = program.path
	}
	for _, each := range chain {
		args = slices.Concat(each.args, args)
	}
	var pointers []byte
	for _, arg := range args {
		pointers = binary.NativeEndian.AppendUint64(pointers, c.seal([]byte(arg)))
	}
	c.passed[argsArg] = c.seal(append(pointers, c.laterArguments(c.args[argsArg])...)) // seal adds the null pointer
	c.passed[program.arg.name] = c.seal([]byte(last.real))
	return errProceed
}

// laterArguments returns the pointers of an argv after its first.
func (c *call) laterArguments(address uint64) (pointers []byte) {
	const word, chunk = 8, 512
	for {
		read := c.read(address+uint64(len(pointers)), chunk)
		for pointer := range slices.Chunk(read, word) {
			if len(pointer) < word || binary.NativeEndian.Uint64(pointer) == 0 {
				return pointers[min(len(pointers), word):]
			}
			pointers = append(pointers, pointer...)
		}
		if len(read) < chunk {
			return pointers[min(len(pointers), word):]
		}
	}
}
