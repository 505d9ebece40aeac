// Package document gives JSON, YAML, XML and IAM policies one canonical binary
// form, in which two documents mean the same exactly when their bytes agree.
//
// Each format has a library parse the text, and describes the result to a
// writer, which puts whatever has no order into one order. Locating a
// difference and allowing for added keys then work on that form, for every
// format alike.
package document
