# Made by `npm run generate`. Do not edit.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations.health.openstack.k-orc.cloud_Port: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.k-orc.cloud_Network: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.k-orc.cloud_Subnet: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.k-orc.cloud_Router: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.k-orc.cloud_RouterInterface: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.k-orc.cloud_SecurityGroup: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.k-orc.cloud_FloatingIP: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.moorage.dev_FloatingIPAssociation: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.k-orc.cloud_Trunk: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.k-orc.cloud_AddressScope: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.k-orc.cloud_SubnetPool: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.moorage.dev_SecurityGroupRule: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.moorage.dev_QosPolicy: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.moorage.dev_RBACPolicy: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.moorage.dev_PortForwarding: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.k-orc.cloud_Flavor: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.k-orc.cloud_KeyPair: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.k-orc.cloud_ServerGroup: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.k-orc.cloud_Server: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.k-orc.cloud_Image: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.moorage.dev_ImageMember: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.k-orc.cloud_VolumeType: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.k-orc.cloud_Volume: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.moorage.dev_VolumeSnapshot: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.k-orc.cloud_Domain: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.k-orc.cloud_Project: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.k-orc.cloud_User: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.k-orc.cloud_Group: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.k-orc.cloud_Role: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.k-orc.cloud_RoleAssignment: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.k-orc.cloud_ApplicationCredential: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.k-orc.cloud_Service: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.k-orc.cloud_Endpoint: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.k-orc.cloud_Region: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.k-orc.cloud_RegisteredLimit: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.k-orc.cloud_Limit: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.moorage.dev_GroupMembership: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.moorage.dev_EC2Credential: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.moorage.dev_Certificate: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.moorage.dev_LoadBalancer: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.moorage.dev_Listener: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.moorage.dev_Pool: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.moorage.dev_Member: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.moorage.dev_L7Policy: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.k-orc.cloud_ShareNetwork: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.moorage.dev_Share: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.moorage.dev_Quota: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.k-orc.cloud_DNSZone: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.moorage.dev_RecordSet: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.openstack.moorage.dev_SwiftContainer: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Progressing" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.reason == "Success" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.infrastructure.cluster.x-k8s.io_OpenStackCluster: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Ready" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.status == "True" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.infrastructure.cluster.x-k8s.io_OpenStackClusterTemplate: |
    return { status = "Healthy" }
  resource.customizations.health.infrastructure.cluster.x-k8s.io_OpenStackMachine: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Ready" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.status == "True" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.infrastructure.cluster.x-k8s.io_OpenStackMachineTemplate: |
    return { status = "Healthy" }
  resource.customizations.health.infrastructure.cluster.x-k8s.io_OpenStackServer: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "Ready" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.status == "True" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.infrastructure.cluster.x-k8s.io_OpenStackFloatingIPPool: |
    local status = obj.status or {}
    local summary
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Paused" and condition.status == "True" then
        return { status = "Suspended", message = condition.message }
      end
      if condition.type == "OpenstackFloatingIPPoolReadyCondition" and condition.observedGeneration == obj.metadata.generation then
        summary = condition
      end
    end
    if summary == nil then
      return { status = "Progressing", message = "Waiting for the operator to look at it" }
    end
    if summary.status == "True" then
      return { status = "Healthy", message = summary.message }
    end
    for _, cause in ipairs(status.causes or {}) do
      if cause.outlook == "failed" then
        return { status = "Degraded", message = cause.message }
      end
    end
    return { status = "Progressing", message = summary.message }
  resource.customizations.health.infrastructure.cluster.x-k8s.io_OpenStackClusterIdentity: |
    return { status = "Healthy" }
