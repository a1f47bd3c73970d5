- name: default
  ns_records:
    - hostname: ns.lab.test.
      priority: 1
  nameservers:
    - host: 127.0.0.1
      port: @named_port@
  targets:
    - type: bind9
      masters:
        - host: 127.0.0.1
          port: @designate-mdns_port@
      options:
        host: 127.0.0.1
        port: @named_port@
        rndc_host: 127.0.0.1
        rndc_port: @rndc_port@
        rndc_key_file: /etc/designate/rndc.key
        clean_zonefile: true
