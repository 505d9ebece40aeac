package ec2test

import (
	"cmp"
	"strings"
)

// present returns the id or name of something that the fake does not model, unless a test
// has marked that missing.
func (c *Cloud) present(name, code string) string {
	if c.missing[name] {
		refuse(code, "'%s' does not exist", name)
	}
	return name
}

// checkReferences refuses a request whose parameters name something that is missing.
func (c *Cloud) checkReferences(q request) {
	for param, values := range q.values {
		field := strings.TrimRight(param, ".0123456789")
		field = field[strings.LastIndex(strings.TrimSuffix(field, ".member"), ".")+1:]
		isPlacement := strings.Contains(param, "Placement") || strings.Contains(q.action, "Placement")
		switch {
		case isPlacement && (field == "GroupName" || field == "GroupId"):
			c.present(values[0], "InvalidPlacementGroup.Unknown")
		case notFoundCodes[field] != "":
			c.present(values[0], q.code(notFoundCodes[field]))
		}
	}
}

var notFoundCodes = map[string]string{
	"KeyName":               "InvalidKeyPair.NotFound",
	"SnapshotId":            "InvalidSnapshot.NotFound",
	"SubnetId":              "InvalidSubnetID.NotFound",
	"GroupId":               "InvalidGroup.NotFound",
	"GroupName":             "InvalidGroup.NotFound",
	"SecurityGroup":         "InvalidGroup.NotFound",
	"SecurityGroupId":       "InvalidGroup.NotFound",
	"SecurityGroups.member": "InvalidGroup.NotFound",
}

func (c *Cloud) describeKeyPairs(q request) markup {
	return items("keySet", q.list("KeyName"), func(name string) markup {
		return text("keyName", name) + text("keyPairId", derivedID("key", name))
	})
}

// snapshotSize is what a snapshot of no image holds, in GiB.
const snapshotSize = 8

func (c *Cloud) describeSnapshots(q request) markup {
	return items("snapshotSet", q.list("SnapshotId"), func(id string) markup {
		return join(text("snapshotId", checkID(id, "snap", "InvalidSnapshotID")), text("status", "completed"),
			number("volumeSize", snapshotSize), flag("encrypted", false))
	})
}

func (c *Cloud) encryptionByDefault(q request) markup {
	if q.action != "GetEbsEncryptionByDefault" {
		c.encryptsByDefault = q.action == "EnableEbsEncryptionByDefault"
	}
	return flag("ebsEncryptionByDefault", c.encryptsByDefault)
}

func (c *Cloud) getMetadataDefaults(request) markup {
	return el("accountLevel", optional("httpTokens", c.metadataDefaults.Tokens), positive("httpPutResponseHopLimit", c.metadataDefaults.HopLimit))
}

func (c *Cloud) modifyMetadataDefaults(q request) markup {
	c.metadataDefaults = c.metadataDefaults.with(q)
	return returnTrue
}

// launchMetadata returns the options of a launch that asks for none: the account's, or else
// the image's.
func (c *Cloud) launchMetadata(image Image) MetadataOptions {
	m := defaultMetadata
	m.Tokens = cmp.Or(c.metadataDefaults.Tokens, choose(image.IMDSv2, "required", m.Tokens))
	m.HopLimit = cmp.Or(c.metadataDefaults.HopLimit, choose(image.IMDSv2, 2, m.HopLimit))
	return m
}
