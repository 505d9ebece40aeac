package ec2_test

import (
	"testing"

	"github.com/inplace/inplace/internal/engine"
)

func TestVolumesThatCannotLaunch(t *testing.T) {
	disk := func(device, fields string) string {
		return `ebs_block_device { device_name = "/dev/` + device + `";` + fields + ` };`
	}
	const root, key = `root_block_device { volume_size = 10 };`, `volume_size = 10;kms_key_id = "1234abcd-12ab-34cd-56ef-1234567890ab"`
	const attach = "CreateVolume AttachVolume BlockDeviceMapping"
	sdf, xvda := disk("sdf", "volume_size = 10"), disk("xvda", "volume_size = 20")
	runScenarios(t,
		scenario{name: "a second block would never settle", before: sdf, after: sdf + disk("sdf", "volume_size = 20"), message: "each device may have one block"},
		scenario{name: "nor would the root in two", before: root, after: root + xvda, message: "each device may have one block"},
		scenario{name: "whichever came first", before: xvda, after: xvda + `root_block_device { volume_size = 30 }`, message: "each device may have one block"},
		scenario{name: "and no launch takes it", before: root, after: root + xvda + `ami = "ami-2"`, message: "each device may have one block"},
		scenario{name: "a new volume needs a size", after: disk("sdf", `volume_type = "gp3"`), message: "needs a size or a snapshot"},
		scenario{name: "a snapshot has one", after: disk("sdf", `snapshot_id = "snap-1"`), want: engine.Update, writes: attach},
		scenario{name: "so has the AMI's volume", after: disk("xvda", `volume_type = "gp3"`) + `ami = "ami-2"`, want: engine.Replace},
		scenario{name: "st1 starts at 125 GiB", after: disk("sdf", `volume_type = "st1";volume_size = 124`), message: "at least 125 GiB"},
		scenario{name: "which is enough", after: disk("sdf", `volume_type = "st1";volume_size = 125`), want: engine.Update, writes: attach},
		scenario{name: "st1 does not boot", after: `ami = "ami-2";root_block_device { volume_type = "st1";volume_size = 125 }`, message: "cannot be the root"},
		scenario{name: "a key implies encryption", after: disk("sdf", key), want: engine.Update, writes: attach},
		scenario{name: "and contradicts its absence", after: disk("sdf", key+";encrypted = false"), message: "must be encrypted"},
	)
}

func TestMistypedPlaceDestroysNothing(t *testing.T) {
	runScenarios(t,
		scenario{name: "an address", after: `private_ip = "10.0.0.300"`, message: "private_ip"},
		scenario{name: "a subnet's name", after: `subnet_id = "my-subnet"`, message: "subnet_id"},
		scenario{name: "a region", after: `availability_zone = "us-east-1"`, message: "not a region"},
		scenario{name: "empty is unset", after: `private_ip = "";subnet_id = "";availability_zone = ""`, want: engine.NoOp},
	)
}
