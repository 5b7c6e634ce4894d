package names

import (
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"nbcheck/internal/lazy"
	"nbcheck/internal/notebook"
	"nbcheck/internal/python"
)

// builtinNames holds those of every Python from 3.9 to 3.15, on any platform.
const builtinNames = `ArithmeticError AssertionError AttributeError BaseException BaseExceptionGroup BlockingIOError
	BrokenPipeError BufferError BytesWarning ChildProcessError ConnectionAbortedError ConnectionError
	ConnectionRefusedError ConnectionResetError DeprecationWarning EOFError Ellipsis EncodingWarning EnvironmentError
	Exception ExceptionGroup False FileExistsError FileNotFoundError FloatingPointError FutureWarning GeneratorExit IOError
	ImportError ImportWarning IndentationError IndexError InterruptedError IsADirectoryError KeyError KeyboardInterrupt
	LookupError MemoryError ModuleNotFoundError NameError None NotADirectoryError NotImplemented NotImplementedError
	OSError OverflowError PendingDeprecationWarning PermissionError ProcessLookupError PythonFinalizationError
	RecursionError ReferenceError ResourceWarning RuntimeError RuntimeWarning StopAsyncIteration StopIteration SyntaxError
	SyntaxWarning SystemError SystemExit TabError TimeoutError True TypeError UnboundLocalError UnicodeDecodeError
	UnicodeEncodeError UnicodeError UnicodeTranslateError UnicodeWarning UserWarning ValueError Warning WindowsError
	ZeroDivisionError _IncompleteInputError __annotations__ __build_class__ __builtins__ __debug__ __doc__ __import__
	__loader__ __name__ __package__ __spec__ abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable
	chr classmethod compile complex copyright credits delattr dict dir divmod enumerate eval exec exit filter float format
	frozenset getattr globals hasattr hash help hex id input int isinstance issubclass iter len license list locals map
	max memoryview min next object oct open ord pow print property quit range repr reversed round set setattr slice
	sorted staticmethod str sum super tuple type vars zip ImportCycleError __lazy_import__ frozendict sentinel`

var (
	isBuiltin    = wordSet(builtinNames)
	isKernelName = wordSet(`In Out display get_ipython __IPYTHON__ __builtin__ __session__ _ __ ___ _i _ii _iii _ih _oh _dh _exit_code`)
)

// isHistoryName reports whether a name is IPython's for a numbered input or output: _i3 or _3.
func isHistoryName(name string) bool {
	number, found := strings.CutPrefix(name, "_")
	number = strings.TrimPrefix(number, "i")
	return found && number != "" && strings.Trim(number, "0123456789") == ""
}

// provides reports whether a block finds a name without binding it.
func (d *document) provides(block *notebook.Block, name string) bool {
	switch {
	case isBuiltin(name), slices.Contains(d.Settings.Globals, name), d.Predefines(name):
		return true
	case name == "__file__":
		// A notebook has none. A percent script is also a script, and a fence may show one.
		return !d.Format.JSON
	case name == "__builtin__" && !d.Format.Fenced:
		return true
	case name == "getfixture": // pytest's, for doctests
		return block.Language.IsTranscript()
	case name == "reveal_type", name == "reveal_locals": // a type checker's builtins
		return d.page.Allows(block)
	}
	return block.IPython && (isKernelName(name) || isHistoryName(name))
}

const forPython2 = "it is for Python 2, which nbcheck does not read"

var (
	isPython2Builtin = wordSet("basestring cmp execfile file long raw_input reduce reload unichr unicode xrange")
	python2Syntax    = lazy.Regexp(`^(Missing parentheses|leading zeros)`)
)

// isPython2 reports whether a notebook was saved by a kernel of that version.
func (d *document) isPython2() bool {
	saved := gjson.GetManyBytes(d.Metadata(), "language_info.version", "kernelspec.name")
	return strings.HasPrefix(saved[0].Str, "2.") || saved[1].Str == "python2" || len(d.Blocks) > 0 && d.Blocks[0].IsOfVersion3()
}

// isBoundInProse reports whether a script binds a name between its code cells.
func (d *document) isBoundInProse(name string) bool {
	if !d.Format.Script || d.isGraph() {
		return false
	}
	if d.boundInProse == nil {
		d.boundInProse = map[string]bool{}
		end := 0
		for _, block := range d.Blocks {
			_, start := block.Start.Origin(0)
			if tree, fault := python.Parse(d.File.Value[min(end, start):start], 0); fault == nil {
				for _, use := range tree.Uses {
					if use.Action == python.Bind && use.Symbol.Variable == nil {
						d.boundInProse[strings.Clone(use.Symbol.Name)] = true
					}
				}
				tree.Release()
			}
			_, end = block.Code.Origin(len(block.Code.Value))
		}
	}
	return d.boundInProse[name]
}

// wordSet returns a test for the words in a list.
func wordSet(list string) func(string) bool {
	set := sync.OnceValue(func() map[string]bool {
		words := strings.Fields(list)
		set := make(map[string]bool, len(words))
		for _, word := range words {
			set[word] = true
		}
		return set
	})
	return func(word string) bool { return set()[word] }
}
