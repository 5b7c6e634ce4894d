package outcome

// Versions says what ran a document, by name: "Python" and "Go", and each Python distribution
// under its normalised name, such as "scikit-learn".
type Versions map[string]string

// UnknownVersion stands for something that was used and has no version to ask for, such as another
// language's kernel or a module without metadata. What is installed never has it, so it never matches.
const UnknownVersion = "unknown"
