package main

import (
	"net/http"
	"os"
)

func share(response http.ResponseWriter, request *http.Request) {
	var people map[string]string
	people["email"] = request.Host // share
}

func main() {
	http.HandleFunc("/share", share)
	http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), nil)
}
