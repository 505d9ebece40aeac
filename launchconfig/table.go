package launchconfig

import (
	"github.com/inplace/inplace/diffsuppress"
	"github.com/inplace/inplace/ec2"
	"github.com/inplace/inplace/internal/rules"
	"github.com/inplace/inplace/strategy"
)

const immutable = "a launch configuration cannot be changed"

// Table returns a rule for every attribute of aws_launch_configuration, of which
// a schema may have any subset. client finds the EC2 client in the provider's
// meta value.
//
// Before a replacement it asks EC2 whether the image and the instance type exist
// and suit each other, and refuses if not. It also refuses mappings and a Spot
// price that Auto Scaling would. A plan that replaces nothing makes no call.
func Table[M any](client func(meta M) EC2API) strategy.Table {
	var b rules.Builder
	b.Noun = "launch configuration"
	b.Add(
		strategy.Key(ebsBlock, deviceName),
		strategy.Key(ephemeralBlock, deviceName),
		strategy.Same("iam_instance_profile", ec2.InstanceProfile()),
		strategy.Same("spot_price", diffsuppress.Number()),
		strategy.Same(userData, ec2.UserData()),
		strategy.Same(userDataBase64, diffsuppress.Base64()),
		strategy.On("image_id").Replace(immutable).Recomputes(rootBlock+".*."+deviceName),
	)
	replace := rules.Replace(immutable)
	b.Each(replace,
		"associate_public_ip_address", "ebs_optimized", "enable_monitoring", "iam_instance_profile", "instance_type",
		"key_name", "name", "name_prefix", "placement_tenancy", "region", "security_groups", "spot_price", userData, userDataBase64)
	b.Under(rootBlock+".*.", replace, deleteOnTermination, encrypted, iops, throughput, volumeSize, volumeType)
	b.Under(ebsBlock+".*.", replace, deleteOnTermination, deviceName, encrypted, iops, noDevice, snapshotID, throughput, volumeSize, volumeType)
	b.Under(ephemeralBlock+".*.", replace, deviceName, noDevice, virtualName)
	b.Under("metadata_options.*.", replace, "http_endpoint", "http_put_response_hop_limit", "http_tokens")
	forbidUnlaunchable(&b, client)
	return b.WherePresent()
}
