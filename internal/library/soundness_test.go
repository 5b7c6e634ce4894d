package library

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"nbcheck/internal/disk"
	"nbcheck/internal/testenv"
)

var (
	packages    = flag.String("packages", "", "the packages to compare with CPython, or `all`")
	interpreter = flag.String("python", "", "the interpreter that has them")
)

// sample holds packages that make names in unusual ways, and plain ones.
const sample = "datetime enum http logging os re signal socket ssl attr click jinja2 PIL"

// shown is what CPython shows of a member.
type shown struct {
	Parameters []Parameter // nil if it has no signature
	Members    map[string]shown
}

// comparison holds one package's source against CPython.
type comparison struct {
	*testing.T
	project *Project
	imports []string
	*tally
}

// tally counts what was compared, to show that the test can fail.
type tally struct{ members, owners, closed, signatures, read int }

// TestNothingThatCPythonShowsIsMissing reads packages as if they were the project's own.
func TestNothingThatCPythonShowsIsMissing(t *testing.T) {
	python := *interpreter
	if python == "" {
		python = testenv.Python(t)
	}
	output, err := exec.Command(python, "-c", `import sysconfig as s; print(s.get_path("stdlib")); print(s.get_path("purelib"))`).Output()
	if err != nil {
		t.Fatal(err)
	}
	wanted := strings.Fields(strings.ReplaceAll(*packages, ",", " "))
	if len(wanted) == 0 {
		wanted = strings.Fields(sample)
	}
	total := new(tally)
	for root := range strings.Lines(string(output)) {
		project := NewProject(strings.TrimSpace(root), new(disk.Folders))
		for _, name := range slices.Sorted(maps.Keys(project.list(project.root))) {
			harmful := slices.Contains([]string{"antigravity", "this", "idlelib", "turtledemo", "test", "__phello__"}, name)
			if top := project.child(project.root, name); top != nil && top.path != "" && (slices.Contains(wanted, name) || *packages == "all" && !harmful) {
				(&comparison{T: t, project: project, tally: total}).comparePackage(python, name)
			}
		}
	}
	t.Logf("%d members; %d of %d modules and classes are closed; %d of %d signatures are read",
		total.members, total.closed, total.owners, total.read, total.signatures)
	if *packages == "" && (total.members < 20000 || total.closed < total.owners/2 || total.read < total.signatures/2) {
		t.Error("too little is judged for the comparison to mean much")
	}
}

func (c *comparison) comparePackage(python, name string) {
	home := c.TempDir()
	path := filepath.Join(home, "shown.json")
	cmd := exec.Command(python, "-P", filepath.Join("testdata", "introspect.py"), name, path)
	cmd.Env = append(os.Environ(), "HOME="+home, "MPLBACKEND=agg")
	if output, err := cmd.CombinedOutput(); err != nil {
		c.Fatalf("%s: %v\n%s", name, err, output)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		c.Fatal(err)
	}
	var modules map[string]map[string]shown
	if err := json.Unmarshal(content, &modules); err != nil {
		c.Fatal(err)
	}
	c.imports = slices.Sorted(maps.Keys(modules))
	for _, dotted := range c.imports {
		module := c.project.Locate(c.project.root, name)
		for _, part := range strings.Split(dotted, ".")[1:] {
			if module != nil {
				module = c.require(dotted, module, part, module.Submodule(part))
			}
		}
		if module != nil {
			c.compareMembers(dotted, module, modules[dotted])
		}
	}
}

func (c *comparison) isSure(owner Object, name string, found bool) bool {
	return c.project.WhyUnchecked(c.project.root, c.imports, owner, name, found) == ""
}

func (c *comparison) require(path string, owner Object, name string, answer Answer) Object {
	if c.members++; answer.Missing && c.isSure(owner, name, false) {
		c.Errorf("%s is called missing", path)
	}
	return answer.Object
}

func (c *comparison) compareMembers(path string, owner Object, members map[string]shown) {
	if c.owners++; owner.Member("no_such_member").Missing && c.isSure(owner, "no_such_member", false) {
		c.closed++
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		real, path := members[name], path+"."+name
		member := c.require(path, owner, name, owner.Member(name))
		if real.Parameters != nil {
			c.signatures++
		}
		if member == nil {
			continue
		}
		if real.Members != nil {
			c.compareMembers(path, member, real.Members)
		}
		read := member.Call().Signatures
		// That a function takes (*args, **kwargs) shows nothing of what it needs.
		if real.Parameters == nil || len(read) == 0 || len(real.Parameters) > 0 && real.Parameters[0].Passing == VarPositional && read[0].Positions() > 0 {
			continue
		}
		c.read++
		for _, call := range validCalls(real.Parameters) {
			fits := func(s Signature) bool { fault, _ := s.Fit(call); return fault == Fits || fault == Absorbed }
			if !slices.ContainsFunc(read, fits) && c.isSure(owner, name, true) && (real.Members == nil || c.isSure(member, "__init__", true)) {
				c.Errorf("%s is %s, and is read as %s", path, Signature{Parameters: real.Parameters}, read)
				break
			}
		}
	}
}

// validCalls passes the fewest arguments and the most, each by position and by name where it can.
func validCalls(parameters []Parameter) []Arguments {
	var calls []Arguments
	for _, all := range []bool{false, true} {
		for _, byName := range []bool{false, true} {
			var call Arguments
			for _, p := range parameters {
				switch {
				case !p.positional() && !p.named() || !all && p.Default != "":
				case p.Passing == PositionalOnly || p.positional() && !byName:
					call.Positional++
				default:
					call.Keywords = append(call.Keywords, p.Name)
				}
			}
			calls = append(calls, call)
		}
	}
	return calls
}
