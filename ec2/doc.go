// Package ec2 updates Amazon EC2 instances in place.
package ec2
