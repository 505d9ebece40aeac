// Package ec2 updates Amazon EC2 instances in place, for a Terraform resource
// that uses the AWS SDK for Go v2.
//
// Each part works alone. [UserData], [AMI], [KMSKey] and [InstanceProfile] say
// which values mean the same. [Table] says what a change costs on this very
// instance: a Spot Instance cannot be resized, and an Arm type cannot boot an x86
// AMI. [Planner] adds the steps, so that the resource needs no Update. [Launch],
// [Instance.Describe] and [Instance.Terminate] serve its Create, Read and Delete.
//
// Attribute names are those of aws_instance. A schema may have any subset of
// them, and [strategy.Table].Names maps them to its own.
//
// Package ec2test is a fake to test against.
package ec2
