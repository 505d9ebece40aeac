// Package gcetest is a strict fake of the Compute Engine API, for the real
// google.golang.org/api/compute/v1 client to talk to. It refuses what the cloud
// refuses, takes time to change power state, logs every call and fails the
// calls a test tells it to.
//
// A [Cloud] serves these methods under /compute/v1/, and answers 404 to any other:
//
//   - instances: get, list, insert, update, delete, start,
//     startWithEncryptionKey, stop, suspend, resume, setLabels, setMetadata,
//     setTags, setDeletionProtection, setMachineType, setMinCpuPlatform,
//     setMachineResources, setScheduling, setServiceAccount,
//     updateShieldedInstanceConfig, updateDisplayDevice, attachDisk, detachDisk,
//     setDiskAutoDelete, addAccessConfig, deleteAccessConfig,
//     updateAccessConfig, updateNetworkInterface, addResourcePolicies,
//     removeResourcePolicies
//   - disks: get, insert, update, delete, resize, setLabels, addResourcePolicies,
//     removeResourcePolicies
//   - zoneOperations: get, wait
//   - images: get, getFromFamily
//   - get of machineTypes, diskTypes, acceleratorTypes, zones, networks,
//     subnetworks, snapshots, resourcePolicies and projects
//   - addresses: list, filtered by address
//
// # Time
//
// A write that is accepted returns a RUNNING operation, and takes effect when
// that operation is DONE. Nothing runs in the background: each request and each
// snapshot first catches up with [Options.Now]. So zoneOperations.wait never
// blocks, as its contract allows, and a client must pause between calls.
//
// # Names
//
// Any credentials will do, and any well-formed project, zone, network, subnet,
// resource policy, snapshot or service account exists, unless [Cloud.SetMissing]
// says otherwise. Machine types, disk types, GPUs and CPU platforms come from a
// catalogue that is the same in every zone.
// [Cloud.AddImage] says which images exist. External addresses in
// 198.18.0.0/15 are ephemeral; any other counts as reserved.
//
// # Limits
//
// The fake follows the API's documentation and public error reports. Where they
// give no wording for a refusal, the message is the fake's own. It has no
// regional disks, permissions or resource quotas, and never preempts a machine.
//
// The reference has setScheduling for stopped instances only. Google's own
// clients send it to running ones, and reported refusals name one option, so the
// fake takes automaticRestart, onHostMaintenance and instanceTerminationAction
// live. As gcloud expects, an option that is left out is kept and null clears it.
package gcetest
