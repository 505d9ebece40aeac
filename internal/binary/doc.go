// Package binary runs a provider's executable as Terraform does, and speaks the plugin
// protocol to it, in version 5 or 6.
package binary
