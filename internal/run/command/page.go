package command

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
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
	job    *engine.Job
	blocks []*notebook.Block // all in its language, even those that do not run
	env    []string

	file     string // the real path of the file that holds the code
	exchange *os.Root
	dir      string // for the script and whatever the command builds, within the exchange folder

	printed []outcome.Output // by the blocks that the next may continue
	blamed  *notebook.Block  // for the latest failure
}

func newPage(job *engine.Job, env []string) (*page, error) {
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
		job: job, env: env, exchange: exchange, dir: "run" + rand.Text(),
		blocks: slices.DeleteFunc(slices.Clone(job.Doc.Blocks), func(b *notebook.Block) bool { return b.Language != language }),
		file:   filepath.Join(job.Dir(), "nbcheck_"+name+runnerOf(job).Suffix),
	}
	return p, exchange.Mkdir(p.dir, 0o755)
}

func (p *page) close() {
	p.exchange.Close()
	_ = os.Remove(p.file) // it is there only where code may write to the real project
}

// program joins blocks into the text of a file, in which each keeps the lines that it has on disk.
func program(blocks []*notebook.Block) (text *source.Text, lastLines []int) {
	var b source.Builder
	line := 1
	for i, block := range blocks {
		code, start := block.Code, 0
		if i == 0 && (strings.HasPrefix(code.Value, "#!") || strings.HasPrefix(code.Value, "<?")) {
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

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// script returns what the shell runs. It writes the file itself, since only confined code can reach
// the workspace's view of the project. The paths go through variables, so that they stay text whether
// or not the command puts them in quotes.
func (p *page) script(code, dir string) string {
	command := runnerOf(p.job).Command
	if !strings.Contains(command, "{file}") {
		command = strings.TrimSpace(command) + " {file}"
	}
	command = strings.NewReplacer("{file}", "${nbcheck_file}", "{dir}", "${nbcheck_dir}").Replace(command)
	return fmt.Sprintf("nbcheck_file=./%s nbcheck_dir=%s\nprintf %%s %s >\"$nbcheck_file\" || exit\n%s\n",
		quote(filepath.Base(p.file)), quote(dir), quote(code), command)
}

// execute runs the command on some blocks, and gives the result to one of them.
func (p *page) execute(ctx context.Context, block *notebook.Block, blocks []*notebook.Block) (*outcome.Result, error) {
	text, lastLines := program(blocks)
	_, exchange := p.job.Workspace.Exchange()
	dir := filepath.Join(exchange, p.dir)
	if err := p.exchange.WriteFile(filepath.Join(p.dir, scriptName), []byte(p.script(text.Value, dir)), 0o644); err != nil {
		return nil, err
	}
	child, err := process.StartStepper(p.job.Workspace, sandbox.Command{Path: "sh", Args: []string{filepath.Join(dir, scriptName)}, Dir: p.job.Dir(), Env: p.env})
	if err != nil {
		return nil, err
	}
	defer child.Kill()
	// The streams are kept apart, since the order in which they arrive differs from run to run.
	stdout, stderr := p.job.Collect(block), p.job.Collect(block)
	answer, err := child.Ask(ctx, "", stdout.Stream(outcome.Stdout), stderr.Stream(outcome.Stderr), process.Allow(p.job.Timeout(block)))
	if err != nil {
		return nil, err
	}
	result := &outcome.Result{Block: block, Outputs: append(stdout.Outputs(), stderr.Outputs()...), Error: answer.Fatal()}
	page := filepath.Base(p.job.Doc.Path)
	plain := strings.NewReplacer("./"+filepath.Base(p.file), page, filepath.Base(p.file), page, dir, "{dir}")
	for i := range result.Outputs {
		result.Outputs[i].Text = plain.Replace(p.job.Workspace.Outside(result.Outputs[i].Text))
	}
	p.blamed = block
	if result.Error != nil || answer.Exit.Code == 0 {
		return result, nil
	}
	if name := missingProgram(result, answer.Exit.Code); name != "" {
		result.Status, result.Missing = outcome.Unverified, filepath.Base(name)
		result.Reason = fmt.Sprintf("`%s` is not installed, and `runners` needs it for %s", name, block.Language)
		return result, nil
	}
	var line int
	result.Error, line = failure(result, answer.Exit.Code, page)
	line = min(line, lastLines[len(lastLines)-1])
	if line > 0 { // code that is left open ends past its last line
		i, _ := slices.BinarySearch(lastLines, line)
		result.Error.At, p.blamed = text.LocateLine(line), blocks[i]
	}
	return result, nil
}
