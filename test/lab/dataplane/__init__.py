"""Makes real what the lab's services only record: guests, routers, floating IPs and load balancers. See guests.md."""
