package ec2test

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	profileName = regexp.MustCompile(`^[\w+=,.@-]{1,128}$`)
	profileARN  = regexp.MustCompile(`^arn:[\w-]+:iam::\d{12}:instance-profile/(\S+/)?[\w+=,.@-]+$`)
)

func (c *Cloud) readProfile(q request) (name, arn string) {
	q.exclusive("IamInstanceProfile.Name", "IamInstanceProfile.Arn")
	if arn := q.get("IamInstanceProfile.Arn"); arn != "" {
		if !profileARN.MatchString(arn) {
			refuse("InvalidParameterValue", "Value (%s) for parameter iamInstanceProfile.arn is invalid. Invalid IAM Instance Profile ARN", arn)
		}
		return path.Base(arn), arn
	}
	name = q.get("IamInstanceProfile.Name")
	if name == "" && q.action == "RunInstances" {
		return "", "" // a launch takes an empty name for none
	}
	if !profileName.MatchString(name) {
		refuse("InvalidParameterValue", "Value (%s) for parameter iamInstanceProfile.name is invalid. Invalid IAM Instance Profile name", name)
	}
	switch known, hasRole := c.profileAge(name); {
	case !known:
		refuse("InvalidParameterValue", "Value (%s) for parameter iamInstanceProfile.name is invalid. Invalid IAM Instance Profile name", name)
	case !hasRole:
		refuse("InvalidParameterValue", "IAM Instance Profile %q has no associated IAM Roles", name)
	}
	return name, "arn:aws:iam::" + account + ":instance-profile" + path.Join("/", c.profilePaths[name], name)
}

// profileAge reports how much of a new profile has reached the other services.
func (c *Cloud) profileAge(name string) (known, hasRole bool) {
	made, isNew := c.newProfiles[name]
	return !isNew || c.due(made.Add(c.opts.ProfileLag/2)), !isNew || c.due(made.Add(c.opts.ProfileLag))
}

func (i *instance) renderProfile() markup {
	if i.profileARN == "" {
		return ""
	}
	id := strings.ToUpper(strings.Replace(derivedID("aipa", i.profileARN), "-", "", 1))
	return el("iamInstanceProfile", text("arn", i.profileARN), text("id", id))
}

func (c *Cloud) associationState(i *instance) string {
	return choose(c.due(i.associatedAt.Add(c.opts.SettleTime)), "associated", "associating")
}

func (i *instance) renderAssociation(state string) markup {
	return join(text("associationId", i.associationID), text("instanceId", i.ID), i.renderProfile(),
		text("state", state), stamp("timestamp", i.associatedAt))
}

// associated returns the instance that has the association.
func (c *Cloud) associated(id string) *instance {
	n := slices.IndexFunc(c.launched, func(i *instance) bool { return id != "" && i.associationID == id })
	if n < 0 {
		refuse("InvalidAssociationID.NotFound", "An invalid association-id of '%s' was given", id)
	}
	return c.launched[n]
}

func (c *Cloud) setProfile(i *instance, q request) markup {
	i.Profile, i.profileARN = c.readProfile(q)
	i.associationID, i.associatedAt = c.newID("iip-assoc"), c.now
	return el("iamInstanceProfileAssociation", i.renderAssociation("associating"))
}

func (c *Cloud) associateProfile(q request) markup {
	i := c.target(q, running, stopped)
	if i.associationID != "" {
		refuse("IncorrectState", "There is an existing association for instance %s", i.ID)
	}
	return c.setProfile(i, q)
}

func (c *Cloud) replaceProfile(q request) markup {
	i := c.associated(q.required("AssociationId"))
	if i.State != running || c.associationState(i) != "associated" {
		refuse("IncorrectState", "The association %s is not the active association of a running instance.", i.associationID)
	}
	return c.setProfile(i, q)
}

func (c *Cloud) disassociateProfile(q request) markup {
	i := c.associated(q.required("AssociationId"))
	reply := el("iamInstanceProfileAssociation", i.renderAssociation("disassociating"))
	i.Profile, i.profileARN, i.associationID = "", "", ""
	return reply
}

func (c *Cloud) describeProfiles(q request) markup {
	all := selected(q.list("AssociationId"), c.instances, c.associated)
	return listing[*instance]{
		set: "iamInstanceProfileAssociationSet", maxPage: 1000,
		filters: map[string]func(*instance) string{"instance-id": instanceFilters["instance-id"], "state": c.associationState},
		render:  func(i *instance) markup { return i.renderAssociation(c.associationState(i)) },
	}.reply(q, slices.DeleteFunc(all, func(i *instance) bool { return i.associationID == "" }))
}
