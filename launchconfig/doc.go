// Package launchconfig holds what a provider needs for an Auto Scaling launch
// configuration, which cannot be changed, only replaced.
//
// [Table] replaces for every real change, at any depth, and refuses a
// replacement that could destroy but not create. The methods of [Names] carry
// block devices and user data between a schema and the API, and hide what is
// only another way to write the same. [Create], [Find] and
// [Delete] cover the life cycle, in which a new configuration must exist before
// the old one can go. Each part works alone.
//
// Attribute names default to those of aws_launch_configuration, and a schema may
// have any subset of them. Leave Computed off all but name and name_prefix: the
// API reports only what it was given, and Computed hides a removal.
package launchconfig
