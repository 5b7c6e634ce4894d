package check

import (
	"errors"

	"nbcheck/internal/api/installed"
	"nbcheck/internal/diag"
	"nbcheck/internal/executor"
	"nbcheck/internal/library"
)

// RunInstalled is Run, but also asks the packages of the project's Python, in the executor's sandbox.
func (c *Command) RunInstalled(e *executor.Executor) (*executor.Result, error) {
	runner, err := e.Runner()
	if err != nil {
		return nil, err
	}
	c.installed, err = installed.Open(e.Context, runner.Python(), library.NewProject(c.Root, c.Folders))
	if err != nil {
		return nil, err
	}
	verdict, err := c.Run()
	if err = errors.Join(err, c.installed.Close()); err != nil {
		return nil, err
	}
	result := e.Conclude(diag.Verdict{})
	result.Merge(verdict)
	return result, nil
}
