"""A Manila backend that stores nothing. As on a real one, each protocol takes one type of access rule."""

from manila.share import driver


def nothing(*args, **kwargs):
    return None


class LabDriver(driver.ShareDriver):
    delete_share = extend_share = create_snapshot = delete_snapshot = ensure_share = nothing
    _teardown_server = nothing

    def __init__(self, *args, **kwargs):
        super().__init__([True, False], *args, **kwargs)

    def create_share(self, context, share, share_server=None):
        return [
            {"path": f"{host}:/shares/{share['id']}", "is_admin_only": False, "metadata": {"preferred": preferred}}
            for host, preferred in (("127.0.0.2", False), ("127.0.0.1", True))
        ]

    def update_access(self, context, share, access_rules, *args, **kwargs):
        takes = {"NFS": "ip", "CIFS": "user", "CEPHFS": "cephx"}[share["share_proto"]]
        return {rule["access_id"]: {"state": "error"} for rule in access_rules if rule["access_type"] != takes}

    def get_network_allocations_number(self):
        return 0

    def _setup_server(self, network_info, metadata=None):
        return {"backend": "lab"}

    def _update_share_stats(self):
        capacity = {"total_capacity_gb": 10_000_000, "free_capacity_gb": 10_000_000}
        super()._update_share_stats({"storage_protocol": "NFS_CIFS_CEPHFS", "snapshot_support": True, **capacity})
