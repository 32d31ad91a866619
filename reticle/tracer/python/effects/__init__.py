"""What a unit does besides using a traced database: mail, requests, files, sockets and processes."""
