package check

import (
	"path/filepath"

	"github.com/moby/sys/atomicwriter"

	"nbcheck/internal/config"
	"nbcheck/internal/diag"
	"nbcheck/internal/policy/accepted"
)

const starterConfig = `# Settings for nbcheck. Every key is optional; "nbcheck schema" describes them all.

# Files to pass over.
exclude: []

# Names that the platform provides, such as spark or dbutils.
globals: []

# A severity for each rule: error, warning or off. "nbcheck explain" lists the rules.
rules: {}
`

const completePages = `
# The code on every page is complete, so any free name or elision is an error.
excerpts: false
`

// Adoption is what Adopt wrote. A path is empty if that file was left alone.
type Adoption struct {
	ConfigPath, AcceptedPath string
	Accepted                 int
}

// Adopt accepts today's findings, and starts a config where there is none. With prune it only drops
// the entries that no longer occur. The policy must not have loaded the accepted findings.
func (c *Command) Adopt(prune bool) (done Adoption, err error) {
	path := c.Policy.AcceptedPath()
	known, err := accepted.Load(path)
	if err != nil && prune { // otherwise a damaged list is written anew
		return done, err
	}
	hasList := err != nil || known.Exists()
	_, verdict, err := c.inspect()
	if err != nil {
		return done, err
	}
	c.Policy.Apply(&verdict)
	var keys []accepted.Key
	for _, finding := range verdict.Findings {
		key := c.Policy.Key(finding)
		if finding.Rule != diag.NothingChecked && (!prune || known.Take(key)) {
			keys = append(keys, key)
		}
	}

	if c.Config.Path == "" {
		done.ConfigPath = filepath.Join(c.Root, config.FileName)
		content := starterConfig
		if c.hasPrograms.Load() && !c.hasExcerpts.Load() {
			content += completePages
		}
		if err := atomicwriter.WriteFile(done.ConfigPath, []byte(content), 0o644); err != nil {
			return done, err
		}
	}
	if !hasList && len(keys) == 0 {
		return done, nil
	}
	content, err := accepted.Encode(keys)
	if err != nil {
		return done, err
	}
	done.AcceptedPath, done.Accepted = path, len(keys)
	return done, atomicwriter.WriteFile(path, content, 0o644)
}
