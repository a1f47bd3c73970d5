# Files that both servers mount, and pictures that everybody may read.
apiVersion: openstack.moorage.dev/v1alpha1
kind: Share
metadata: { name: uploads }
spec:
  cloudCredentialsRef: { secretName: openstack-clouds, cloudName: openstack }
  resource:
    size: 1
    shareProto: NFS
    accessRules:
      - { accessType: ip, accessTo: 10.0.3.0/24 }
---
apiVersion: openstack.moorage.dev/v1alpha1
kind: SwiftContainer
metadata: { name: assets }
spec:
  cloudCredentialsRef: { secretName: openstack-clouds, cloudName: openstack }
  resource:
    readACL: ['.r:*']
