// Package ec2test is a strict fake of Amazon EC2 and EC2 Auto Scaling for
// tests. It speaks the query protocol, so real clients talk to it, over
// loopback or in process through [Cloud.Transport]. It refuses what the cloud
// refuses: a resize while running, a stop under stop protection, a volume that
// shrinks, deleting a launch configuration that a group uses. An action,
// parameter or filter that it does not support is an error too.
//
// Nothing runs in the background. Whatever takes time is finished by the
// first request or snapshot after [Options].Now has passed its end, so a
// virtual clock drives it.
//
// # What it models
//
// Instances with their volumes, network interfaces, Elastic IP addresses,
// profile associations, Spot requests and tags; placement groups; launch
// configurations; Auto Scaling groups; and the account's defaults for credits,
// encryption and metadata options. Set these up through the API, as another
// user of the account would. Methods of [Cloud] set up what the API cannot.
//
// A group launches nothing, but terminates an attached instance that stops,
// unless its health checks are suspended. A persistent Spot request launches
// another instance if its own is terminated before the request is cancelled.
// Metadata options changed on a stopped instance stay pending until it runs.
//
// The catalogue has the common sizes of the t1 to t4g, a1, m1 to m8, c3 to c8,
// r4 to r8, i3, i4i, g4dn, g5, p4d and trn1 families. Architecture and
// features follow AWS; memory and address limits follow each family's pattern
// and are approximate. Some types are there for what they lack:
//
//	t2             no EBS optimisation, CPU options or dedicated tenancy
//	m3.xlarge      EBS optimisation is optional; can boot from an instance store
//	t1, m2         volumes change only while the instance is stopped
//	m8i, r8i, m8g  have bandwidth weighting, which most others lack
//	m6a, c6a, r6a  have SEV-SNP, which others lack
//	p4d            no resize to or from another family
//
// # What it takes on trust
//
// Any credentials do, and the region they sign for only names zones and ARNs:
// there is one set of resources. A region has zones a to f, and zone e offers
// no Nitro types. Any well-formed id, which is the right prefix and up to 17
// hexadecimal digits, names an AMI, snapshot, subnet, security group, host or
// capacity reservation. Any name does for a key pair, security group,
// placement group, instance profile or KMS key. [Cloud.SetMissing] makes
// exceptions.
//
// Every subnet is in the default VPC, takes any address, and is in the zone
// where it was first used. Only default subnets, which a launch gets by naming
// none, assign public addresses unasked.
//
// # Limits
//
// The fake is built from the API's documentation and from public reports, not
// from recordings. Where those give no error code for a refusal, the code is
// the nearest general one, and messages are not AWS's word for word. Launch
// templates are not supported.
package ec2test
