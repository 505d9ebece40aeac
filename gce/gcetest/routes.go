package gcetest

// routes maps an HTTP method and the path below a project to a route.
var routes = func() map[string]route {
	const (
		zone = "zones/*/"
		vm   = zone + "instances/*"
		disk = zone + "disks/*"
	)
	table := map[string]route{}
	read := func(key, action string, f reader) { table[key] = route{action: action, read: f} }
	write := func(key, action string, f writer) { table[key] = route{action: action, write: f} }
	verb := func(method, name string, f writer) { write(method+" "+vm+"/"+name, "instances."+name, f) }

	read("GET ", "projects.get", getProject)
	read("GET zones/*", "zones.get", getZone)
	read("GET global/networks/*", "networks.get", getNetwork)
	read("GET regions/*/subnetworks/*", "subnetworks.get", getSubnetwork)
	read("GET global/images/*", "images.get", getImage)
	read("GET global/images/family/*", "images.getFromFamily", getImageFromFamily)
	read("GET "+zone+"machineTypes/*", "machineTypes.get", getMachineType)
	read("GET "+zone+"diskTypes/*", "diskTypes.get", getDiskType)
	read("GET "+zone+"acceleratorTypes/*", "acceleratorTypes.get", getAcceleratorType)
	read("GET global/snapshots/*", "snapshots.get", getSnapshot)
	read("GET regions/*/resourcePolicies/*", "resourcePolicies.get", getResourcePolicy)
	read("GET regions/*/addresses", "addresses.list", listAddresses)
	read("GET "+zone+"operations/*", "zoneOperations.get", getOperation)
	read("POST "+zone+"operations/*/wait", "zoneOperations.wait", getOperation)

	read("GET "+disk, "disks.get", getDisk)
	write("POST "+zone+"disks", "disks.insert", insertDisk)
	write("DELETE "+disk, "disks.delete", deleteDisk)
	write("PATCH "+disk, "disks.update", editDisk(updateDisk))
	write("POST "+disk+"/resize", "disks.resize", editDisk(resizeDisk))
	write("POST "+disk+"/setLabels", "disks.setLabels", editDisk(setDiskLabels))
	write("POST "+disk+"/addResourcePolicies", "disks.addResourcePolicies", editDisk(addDiskPolicies))
	write("POST "+disk+"/removeResourcePolicies", "disks.removeResourcePolicies", editDisk(removeDiskPolicies))

	read("GET "+vm, "instances.get", getInstance)
	read("GET "+zone+"instances", "instances.list", listInstances)
	write("POST "+zone+"instances", "instances.insert", insertInstance)
	write("DELETE "+vm, "instances.delete", onInstance(deleteInstance))
	write("PUT "+vm, "instances.update", onInstance(updateInstance))
	verb("POST", "start", onInstance(start))
	verb("POST", "startWithEncryptionKey", onInstance(start))
	verb("POST", "stop", onInstance(stop))
	verb("POST", "suspend", onInstance(suspend))
	verb("POST", "resume", onInstance(resume))

	verb("POST", "setLabels", edit(anyStatus, setLabels))
	verb("POST", "setMetadata", edit(anyStatus, setMetadata))
	verb("POST", "setTags", edit(anyStatus, setTags))
	verb("POST", "setDeletionProtection", edit(anyStatus, setDeletionProtection))

	verb("POST", "setScheduling", edit(settled, setScheduling))
	verb("POST", "attachDisk", edit(settled, attachDisk))
	verb("POST", "detachDisk", edit(settled, detachDisk))
	verb("POST", "setDiskAutoDelete", edit(settled, setDiskAutoDelete))
	verb("POST", "addAccessConfig", edit(settled, addAccessConfig))
	verb("POST", "deleteAccessConfig", edit(settled, deleteAccessConfig))
	verb("POST", "updateAccessConfig", edit(settled, updateAccessConfig))
	verb("PATCH", "updateNetworkInterface", edit(settled, updateNetworkInterface))
	verb("POST", "addResourcePolicies", edit(settled, addResourcePolicies))
	verb("POST", "removeResourcePolicies", edit(settled, removeResourcePolicies))

	verb("POST", "setMachineType", edit(stopped, setMachineType))
	verb("POST", "setMinCpuPlatform", edit(stopped, setMinCPUPlatform))
	verb("POST", "setMachineResources", edit(stopped, setMachineResources))
	verb("POST", "setServiceAccount", edit(stopped, setServiceAccount))
	verb("PATCH", "updateShieldedInstanceConfig", edit(stopped, updateShieldedConfig))
	verb("PATCH", "updateDisplayDevice", edit(stopped, updateDisplayDevice))
	return table
}()

func serves(action string) bool {
	for _, r := range routes {
		if r.action == action {
			return true
		}
	}
	return false
}
