package sandbox

import (
	"slices"
	"strings"
)

// symptom is the phrases, in lower case, by which programs report one kind of error.
type symptom []string

var (
	denied   = symptom{"permission denied", "read-only file system", "operation not permitted"}
	missing  = symptom{"no such file", "not found", "not exist", "non-existent", "cannot open", "can't open"}
	tooLarge = symptom{"file too large", "file size limit exceeded"}
	unset    = symptom{"keyerror", "variable", "not set"}
	refused  = symptom{
		"connection refused", "connect call failed", "couldn't connect", "could not connect", "failed to connect", "all connection attempts failed",
	}
	offline = symptom{
		"network is unreachable", "failure in name resolution", "name or service not known", "nodename nor servname", "could not resolve host",
		"unable to resolve host", "no such host", "dial udp", "failed to lookup address", "failed to download extension", "file http://", "file https://",
	}
	crossDevice = symptom{"[errno 18] invalid cross-device link", ": invalid cross-device link"}
	relinked    = symptom{"hardlink different from source"}
	binding     = symptom{"bind"}
)

func (s symptom) in(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(s, func(phrase string) bool { return strings.Contains(text, phrase) })
}
