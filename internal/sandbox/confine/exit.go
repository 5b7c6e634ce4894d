package confine

import "fmt"

// String completes a sentence about the process: "exited with code 3".
func (e Exit) String() string {
	switch {
	case e.Cause != "":
		return "was stopped: " + e.Cause
	case e.Signal != 0:
		return fmt.Sprintf("was ended by signal %d (%v)", int(e.Signal), e.Signal)
	}
	return fmt.Sprintf("exited with code %d", e.Code)
}
