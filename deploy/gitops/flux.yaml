# Made by `npm run generate`. Do not edit.
spec:
  healthCheckExprs:
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: Port
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: Network
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: Subnet
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: Router
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: RouterInterface
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: SecurityGroup
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: FloatingIP
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.moorage.dev/v1alpha1
      kind: FloatingIPAssociation
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: Trunk
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: AddressScope
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: SubnetPool
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.moorage.dev/v1alpha1
      kind: SecurityGroupRule
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.moorage.dev/v1alpha1
      kind: QosPolicy
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.moorage.dev/v1alpha1
      kind: RBACPolicy
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.moorage.dev/v1alpha1
      kind: PortForwarding
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: Flavor
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: KeyPair
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: ServerGroup
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: Server
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: Image
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.moorage.dev/v1alpha1
      kind: ImageMember
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: VolumeType
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: Volume
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.moorage.dev/v1alpha1
      kind: VolumeSnapshot
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: Domain
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: Project
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: User
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: Group
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: Role
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: RoleAssignment
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: ApplicationCredential
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: Service
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: Endpoint
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: Region
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: RegisteredLimit
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: Limit
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.moorage.dev/v1alpha1
      kind: GroupMembership
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.moorage.dev/v1alpha1
      kind: EC2Credential
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.moorage.dev/v1alpha1
      kind: Certificate
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.moorage.dev/v1alpha1
      kind: LoadBalancer
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.moorage.dev/v1alpha1
      kind: Listener
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.moorage.dev/v1alpha1
      kind: Pool
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.moorage.dev/v1alpha1
      kind: Member
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.moorage.dev/v1alpha1
      kind: L7Policy
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: ShareNetwork
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.moorage.dev/v1alpha1
      kind: Share
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.moorage.dev/v1alpha1
      kind: Quota
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.k-orc.cloud/v1alpha1
      kind: DNSZone
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.moorage.dev/v1alpha1
      kind: RecordSet
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: openstack.moorage.dev/v1alpha1
      kind: SwiftContainer
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason != 'Success') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Progressing' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.reason == 'Success')
    - apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: OpenStackCluster
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Ready' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.status != 'True') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Ready' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.status == 'True')
    - apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: OpenStackClusterTemplate
      current: "true"
    - apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: OpenStackMachine
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Ready' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.status != 'True') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Ready' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.status == 'True')
    - apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
      kind: OpenStackMachineTemplate
      current: "true"
    - apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
      kind: OpenStackServer
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'Ready' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.status != 'True') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'Ready' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.status == 'True')
    - apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
      kind: OpenStackFloatingIPPool
      failed: has(status.conditions) && status.conditions.exists(c, c.type == 'OpenstackFloatingIPPoolReadyCondition' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.status != 'True') && has(status.causes) && status.causes.exists(c, c.outlook == 'failed')
      current: has(status.conditions) && status.conditions.exists(c, c.type == 'OpenstackFloatingIPPoolReadyCondition' && has(c.observedGeneration) && c.observedGeneration == metadata.generation && c.status == 'True')
    - apiVersion: infrastructure.cluster.x-k8s.io/v1alpha1
      kind: OpenStackClusterIdentity
      current: "true"
