package engine

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"nbcheck/internal/disk"
)

// Some languages keep their packages or compilers in the user's home, which code does not see. This
// file opens just those folders, and tells the language where they are.

// UserLibraries returns the folders that programs need beyond their installations, and the variables that name them.
func UserLibraries(programs ...string) (folders, env []string) {
	home, _ := os.UserHomeDir() // without one, none of the folders is found
	for _, path := range programs {
		switch name := filepath.Base(path); {
		case name == "R" || name == "Rscript":
			personal := filepath.Join(home, "R", "%p-library", "%v")
			if runtime.GOOS == "darwin" {
				personal = filepath.Join(home, "Library", "R", "%a", "%v", "library")
			}
			for variable, otherwise := range map[string]string{"R_LIBS_USER": personal, "R_LIBS": "", "R_LIBS_SITE": ""} {
				if list := cmp.Or(os.Getenv(variable), otherwise); list != "" {
					env = append(env, variable+"="+list)
					// R fills in its platform and version.
					folders = append(folders, filepath.SplitList(strings.NewReplacer("%p", "*", "%a", "*", "%v", "*", "%V", "*").Replace(list))...)
				}
			}
		case name == "julia":
			// An empty entry stands for the default depots, of which the first is in the workspace and can be written.
			depots := cmp.Or(os.Getenv("JULIA_DEPOT_PATH"), filepath.Join(home, ".julia"))
			env = append(env, "JULIA_DEPOT_PATH="+string(filepath.ListSeparator)+depots)
			for _, variable := range []string{"JULIA_LOAD_PATH", "JULIA_PROJECT"} { // conda names its environment by these
				if value := os.Getenv(variable); value != "" {
					env = append(env, variable+"="+value)
				}
			}
			for _, depot := range filepath.SplitList(depots) {
				for _, part := range []string{"artifacts", "compiled", "environments", "juliaup", "packages", "registries"} { // not its tokens or history
					folders = append(folders, filepath.Join(depot, part))
				}
			}
		case isRustup(path):
			toolchains := cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup"))
			folders, env = append(folders, toolchains), append(env, "RUSTUP_HOME="+toolchains)
		}
	}
	var found []string
	for _, pattern := range folders {
		if matches, _ := filepath.Glob(pattern); filepath.IsAbs(pattern) {
			found = append(found, matches...)
		}
	}
	slices.Sort(found)
	return slices.Compact(found), env
}

// isRustup reports whether a program is one of the names under which rustup stands in for a toolchain.
func isRustup(path string) bool {
	return disk.SameFile(path, filepath.Join(filepath.Dir(path), "rustup"))
}
