package shell

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/process"
	"nbcheck/internal/sandbox"
	"nbcheck/internal/source"
)

//go:embed driver.bash
var driver string

// session is the shell of one page. If a block ends it, the next gets a new one, with the state
// that the last complete block left.
type session struct {
	job       *engine.Job
	bash      string
	env       []string
	process   *process.Stepper
	namespace int // of the blocks that it has run

	exchange *os.Root
	dir      string         // of the scripts, within the exchange folder
	inside   string         // the same, as the shell sees it
	scripts  int            // how many have run; each is named by its number
	position *regexp.Regexp // how bash names a line of a script
}

func newSession(job *engine.Job, bash string) (*session, error) {
	outside, _ := job.Workspace.Exchange()
	exchange, err := os.OpenRoot(outside)
	if err != nil {
		return nil, err
	}
	return &session{job: job, bash: bash, exchange: exchange}, nil
}

// reset begins a namespace: it forgets the shell and its state.
func (s *session) reset(namespace int) error {
	s.stop()
	s.namespace = namespace
	_, exchange := s.job.Workspace.Exchange()
	s.dir = "sh" + rand.Text()
	s.inside = filepath.ToSlash(filepath.Join(exchange, s.dir))
	s.position = regexp.MustCompile(regexp.QuoteMeta(s.inside) + `/(\d+): (?:eval: )?line (\d+): (.*)`)
	return s.exchange.Mkdir(s.dir, 0o755)
}

func (s *session) stop() {
	if s.process != nil {
		s.process.Kill()
		s.process = nil
	}
}

func (s *session) close() {
	s.stop()
	s.exchange.Close()
}

// run runs a script, and returns its error if it fails. With no stderr, that goes to stdout, as on
// a terminal.
func (s *session) run(ctx context.Context, script *source.Text, goesOn bool, stdout, stderr io.Writer, allowed process.Allowance) (*outcome.Error, error) {
	s.scripts++
	name := strconv.Itoa(s.scripts)
	if err := s.exchange.WriteFile(filepath.Join(s.dir, name), []byte(script.Value+"\n"), 0o644); err != nil {
		return nil, err
	}
	request := ""
	if s.process == nil {
		var err error
		command := sandbox.Command{Path: s.bash, Args: []string{"--noprofile", "--norc"}, Dir: s.job.Dir(), Env: append(s.job.Variables(), s.env...)}
		if s.process, err = process.StartStepper(s.job.Workspace, command); err != nil {
			return nil, err
		}
		request = fmt.Sprintf("__nbcheck_dir=%s\n. \"$__nbcheck_dir.state\" 2>/dev/null\n%s", process.ShellQuote(s.inside), driver)
	}
	// bash undoes these afterwards, and with them a script's own `exec >log`.
	redirect := ">&61 2>&62"
	if stderr == nil {
		redirect, stderr = ">&61 2>&1", stdout
	}
	// The trap is set each time, since a block may have set its own.
	request += fmt.Sprintf("{ set -o errtrace; trap \"$__nbcheck_trap\" ERR; __nbcheck_lenient+=%s; } 2>/dev/null\n", process.ShellQuote(lenientLines(name, script.Value, goesOn)))
	// The lines around the script are kept out of a trace, in case the page has run `set -x`.
	request += fmt.Sprintf("{ __nbcheck_begin && :; } 2>/dev/null\n. %s </dev/null %s\n{ __nbcheck_end %s $?; } 2>/dev/null\n",
		process.ShellQuote(s.inside+"/"+name), redirect, s.process.Mark)

	answer, err := s.process.Ask(ctx, request, stdout, stderr, allowed)
	if err != nil {
		return nil, err
	}
	if answer.Exit != nil {
		s.stop()
	}
	return s.failure(script, answer), nil
}

func (s *session) failure(script *source.Text, answer process.Answer) *outcome.Error {
	if fatal := answer.Fatal(); fatal != nil {
		fatal.At = script.LocateLine(1)
		return fatal
	}
	var status, line int
	if answer.Exit != nil {
		status = answer.Exit.Code
	} else {
		_, _ = fmt.Sscan(answer.Reply, &status, &line) // the driver wrote it
	}
	if status == 0 {
		return nil
	}
	failure := &outcome.Error{Type: "exit status " + strconv.Itoa(status)}
	printed := cmp.Or(answer.Stderr, answer.Stdout)
	// bash's own complaint is the cause if it is the last thing that was printed.
	if all := s.position.FindAllStringSubmatch(printed, -1); len(all) > 0 && strings.HasSuffix(strings.TrimSpace(printed), all[len(all)-1][0]) {
		last := all[len(all)-1]
		if len(all) > 1 && strings.HasPrefix(last[3], "`") {
			last = all[len(all)-2] // after a syntax error, bash quotes the line
		}
		failure.Text = last[3]
		if line == 0 && last[1] == strconv.Itoa(s.scripts) {
			line, _ = strconv.Atoi(last[2])
		}
	}
	failure.At = script.LocateLine(line)
	if failure.Text == "" && line > 0 {
		command, _, _ := strings.Cut(script.Value[script.LineStart(line):], "\n")
		failure.Text = "`" + strings.TrimSpace(command) + "` failed"
	}
	return failure
}

// plain makes bash's messages read as they do at a prompt, and paths as they do outside the sandbox.
func (s *session) plain(text string) string {
	text = s.position.ReplaceAllString(text, "bash: $3")
	return s.job.Workspace.Outside(strings.ReplaceAll(text, s.inside+"/", "block-"))
}
