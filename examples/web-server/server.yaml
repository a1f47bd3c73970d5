# The server, and a disk for its data. If your cloud has no such image or flavor, put in names that it has.
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: Server
metadata:
  name: web
spec:
  cloudCredentialsRef: { secretName: openstack-clouds, cloudName: openstack }
  resource:
    imageRef: name:cirros
    flavorRef: name:m1.small
    ports:
      - portRef: web
    volumes:
      - volumeRef: web-data
---
apiVersion: openstack.k-orc.cloud/v1alpha1
kind: Volume
metadata:
  name: web-data
spec:
  cloudCredentialsRef: { secretName: openstack-clouds, cloudName: openstack }
  resource:
    size: 1 # GiB
