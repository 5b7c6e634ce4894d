package sandbox

import (
	"os"
	"path"
	"slices"
	"strings"

	"nbcheck/internal/sandbox/confine"
)

// passedVariables say how programs behave and where they are installed. None holds a credential.
const passedVariables = `PATH LANG LANGUAGE LC_* TZ TERM NO_COLOR USER LOGNAME SHELL CI SOURCE_DATE_EPOCH LD_LIBRARY_PATH
	PYTHONHASHSEED PYTHONUTF8 PYTHONIOENCODING PYTHONWARNINGS PYTHONDONTWRITEBYTECODE PYTHONNOUSERSITE
	VIRTUAL_ENV CONDA_PREFIX CONDA_DEFAULT_ENV PYENV_ROOT PYENV_VERSION JAVA_HOME R_HOME R_LIBS R_LIBS_USER R_LIBS_SITE
	GDAL_DATA PROJ_DATA PROJ_LIB
	*_NUM_THREADS *_MAX_THREADS VECLIB_MAXIMUM_THREADS GOMAXPROCS SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE`

// proxyVariables pass to a workspace that has the network, unless they hold a password.
const proxyVariables = "HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy"

// environment returns a process's variables. Of two with one name, the later counts.
func (w *Workspace) environment(extra []string) []string {
	s := w.box
	if !s.confined() {
		if s.lastingHome != "" {
			extra = append([]string{"HOME=" + s.lastingHome}, extra...)
		}
		return slices.Concat(os.Environ(), s.policy.Env, extra)
	}
	own := []string{"HOME=" + w.part(confine.Home), "TMPDIR=" + w.part(confine.Temp)}
	if w.options.Network {
		own = append(own, slices.DeleteFunc(variables(strings.Fields(proxyVariables)), func(entry string) bool { return strings.Contains(entry, "@") })...)
	}
	return slices.Concat(s.passed, own, s.policy.Env, extra)
}

// variables returns those of nbcheck's variables whose names match a pattern.
func variables(patterns []string) []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.ContainsFunc(patterns, func(pattern string) bool {
			matched, _ := path.Match(pattern, name) // grant has checked the config's patterns
			return matched
		})
	})
}
