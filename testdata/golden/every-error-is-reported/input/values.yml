zones: [west] # kpt-set: ${zones}
