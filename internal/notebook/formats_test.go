package notebook

import (
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the hook's pattern from the table of formats")

func TestHookTakesEveryFormatThatIsChecked(t *testing.T) {
	var extensions []string
	for _, format := range formats {
		for _, extension := range format.Extensions {
			if FormatOf("a"+strings.ToUpper(extension)) != format {
				t.Errorf("%s does not choose %s", extension, format.Name)
			}
			if format.HasReader() && !format.Rendered {
				extensions = append(extensions, extension[1:])
			}
		}
	}
	const path = "../../.pre-commit-hooks.yaml"
	current, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	line := `  files: '(?i)\.(` + strings.Join(extensions, "|") + `)$'`
	if *update {
		current = regexp.MustCompile(`(?m)^  files: .*`).ReplaceAllLiteral(current, []byte(line))
		err = os.WriteFile(path, current, 0o644)
	}
	if err != nil || !strings.Contains(string(current), line+"\n") {
		t.Errorf("the hook's pattern is stale; run go test ./internal/notebook -update (%v)", err)
	}
}
