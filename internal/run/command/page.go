package command

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/process"
	"nbcheck/internal/sandbox"
	"nbcheck/internal/source"
)

const scriptName = "command.sh"

// page is one job in progress.
type page struct {
	job     *engine.Job
	blocks  []*notebook.Block // all in its language, even those that do not run
	command string
	env     []string
	shell   *process.Stepper // nil before the first block, and after one that ended it

	stem     string // the name of the file that holds the code, less its suffix
	exchange *os.Root
	dir      string // for the script and whatever the command builds, within the exchange folder

	printed []outcome.Output // by the blocks that the next may continue
	blamed  *notebook.Block  // for the latest failure
}

func newPage(job *engine.Job, command string, env []string) (*page, error) {
	outside, _ := job.Workspace.Exchange()
	exchange, err := os.OpenRoot(outside)
	if err != nil {
		return nil, err
	}
	language := job.Blocks[0].Language
	// rustc and javac want a name that is an identifier.
	name := strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return c
		}
		return '_'
	}, filepath.Base(job.Doc.Path)+"_"+string(language))
	p := &page{
		job: job, command: command, env: env, exchange: exchange, dir: "run" + rand.Text(),
		blocks: slices.DeleteFunc(slices.Clone(job.Doc.Blocks), func(b *notebook.Block) bool { return b.Language != language }),
		stem:   "nbcheck_" + name,
	}
	return p, exchange.Mkdir(p.dir, 0o755)
}

// close removes the code's files. A workspace that is left as it was found can serve another page.
func (p *page) close(ctx context.Context) {
	var files []string
	for _, block := range p.job.Blocks {
		files = append(files, p.file(block))
	}
	files = slices.Compact(files)
	if p.shell != nil {
		_, _ = p.shell.Ask(ctx, "exec rm -f "+strings.Join(files, " ")+"\n", io.Discard, io.Discard, process.Allow(time.Second))
	}
	p.stop()
	p.exchange.Close()
	for _, file := range files {
		_ = os.Remove(filepath.Join(p.job.Dir(), file)) // it is there only where code may write to the real project
	}
}

// moduleSuffixes are the names of fences that choose between Node's two kinds of module.
var moduleSuffixes = []string{"mjs", "cjs", "mts", "cts"}

// file returns the name of the file for a block's code.
func (p *page) file(block *notebook.Block) string {
	if slices.Contains(moduleSuffixes, block.Written) {
		return p.stem + "." + block.Written
	}
	return p.stem + runnerOf(p.job).Suffix
}

// program joins blocks into the text of a file, in which each keeps the lines that it has on disk.
func program(blocks []*notebook.Block) (text *source.Text, lastLines []int) {
	var b source.Builder
	line := 1
	for i, block := range blocks {
		code, start := block.Code, 0
		if i == 0 && (strings.HasPrefix(code.Value, "#!/") || strings.HasPrefix(code.Value, "<?")) {
			start = code.LineStart(2) // these count only at the top of a file
			b.Copy(code, 0, start)
			line += strings.Count(code.Value[:start], "\n")
		}
		padding := max(code.Locate(start, start).Line-line, 0)
		b.Replace(code, 0, strings.Repeat("\n", padding))
		b.Copy(code, start, len(code.Value))
		line += padding + strings.Count(code.Value[start:], "\n")
		if !strings.HasSuffix(code.Value, "\n") {
			b.Replace(code, len(code.Value), "\n")
			line++
		}
		lastLines = append(lastLines, line-1)
	}
	return b.Text(), lastLines
}

// script returns what the shell runs. It writes the file itself, since only confined code can reach
// the workspace's view of the project. The file's name needs no quotes, so a command may put it in its own.
func (p *page) script(block *notebook.Block, code, dir string) string {
	command, file := p.command, "./"+p.file(block)
	if block.Language == notebook.Rust {
		command, code = withEdition(command, block), rustProgram(code)
	}
	if !strings.Contains(command, "{file}") {
		command = strings.TrimSpace(command) + " {file}"
	}
	if strings.ContainsAny(dir, " \t\n'\"\\$`&|;<>()*?[#~") {
		dir = process.ShellQuote(dir)
	}
	// ext4 flushes a file that one descriptor empties and fills, which takes a tenth of the time of a short block.
	return fmt.Sprintf("true >%[2]s && printf %%s %[1]s >>%[2]s || exit\n%[3]s\n", process.ShellQuote(code), file, strings.NewReplacer("{file}", file, "{dir}", dir).Replace(command))
}

// source runs a script in a subshell, and returns its status. One shell serves the page, since a
// start in the sandbox costs a good part of what a short block does.
func (p *page) source(ctx context.Context, script string, stdout, stderr io.Writer, limit time.Duration) (status int, fatal *outcome.Error, err error) {
	if p.shell == nil {
		p.shell, err = process.StartStepper(p.job.Workspace, sandbox.Command{Path: "sh", Dir: p.job.Dir(), Env: p.env})
		if err != nil {
			return 0, nil, err
		}
	}
	request := fmt.Sprintf("(. %s) </dev/null; echo %s$?; echo %[2]s >&2\n", process.ShellQuote(script), p.shell.Mark)
	answer, err := p.shell.Ask(ctx, request, stdout, stderr, process.Allow(limit))
	if answer.Exit != nil {
		p.stop()
		return answer.Exit.Code, answer.Fatal(), err
	}
	status, _ = strconv.Atoi(answer.Reply) // the shell wrote it
	return status, nil, err
}

func (p *page) stop() {
	if p.shell != nil {
		p.shell.Kill()
		p.shell = nil
	}
}

// execute runs the command on some blocks, and gives the result to one of them.
func (p *page) execute(ctx context.Context, block *notebook.Block, blocks []*notebook.Block) (*outcome.Result, error) {
	text, lastLines := program(blocks)
	_, exchange := p.job.Workspace.Exchange()
	dir := filepath.Join(exchange, p.dir)
	_ = p.exchange.Remove(filepath.Join(p.dir, scriptName)) // a new file is not flushed either
	if err := p.exchange.WriteFile(filepath.Join(p.dir, scriptName), []byte(p.script(block, text.Value, dir)), 0o644); err != nil {
		return nil, err
	}
	// The streams are kept apart, since the order in which they arrive differs from run to run.
	stdout, stderr := p.job.Collect(block), p.job.Collect(block)
	status, fatal, err := p.source(ctx, filepath.Join(dir, scriptName), stdout.Stream(outcome.Stdout), stderr.Stream(outcome.Stderr), p.job.Timeout(block))
	if err != nil {
		return nil, err
	}
	result := &outcome.Result{Block: block, Outputs: append(stdout.Outputs(), stderr.Outputs()...), Error: fatal}
	page := filepath.Base(p.job.Doc.Path)
	plain := strings.NewReplacer("./"+p.file(block), page, p.file(block), page, dir, "{dir}")
	for i := range result.Outputs {
		result.Outputs[i].Text = plain.Replace(p.job.Workspace.Outside(result.Outputs[i].Text))
	}
	p.blamed = block
	if result.Error != nil {
		return result, nil
	}
	if name := missingProgram(result, status, p.command); name != "" {
		result.Status, result.Missing = outcome.Unverified, filepath.Base(name)
		result.Reason = fmt.Sprintf("`%s` is not installed, and `runners` needs it for %s", name, block.Language)
		return result, nil
	}
	if status == 0 {
		return result, nil
	}
	var line int
	result.Error, line = failure(result, status, page)
	line = min(line, lastLines[len(lastLines)-1]) // code that is left open ends past its last line
	if line > 0 {
		i, _ := slices.BinarySearch(lastLines, line)
		result.Error.At, p.blamed = text.LocateLine(line), blocks[i]
	}
	return result, nil
}
