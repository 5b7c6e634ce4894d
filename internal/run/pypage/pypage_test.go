package pypage

import (
	"os"
	"testing"

	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/pagetest"
	"nbcheck/internal/run/pyhost"
	"nbcheck/internal/sandbox"
	"nbcheck/internal/testenv"
)

func TestMain(m *testing.M) {
	sandbox.RunChildIfAsked()
	os.Exit(m.Run())
}

func setup(t *testing.T) pagetest.Setup {
	return pagetest.Setup{Host: engine.Host{Python: testenv.Python(t)}, Engine: func(host *engine.Host) engine.Engine {
		python := pyhost.New(host)
		t.Cleanup(python.Close)
		return New(python)
	}}
}

func TestPages(t *testing.T) { setup(t).Fixtures(t, "testdata") }
